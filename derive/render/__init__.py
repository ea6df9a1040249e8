"""Checked files as LaTeX, PDF and HTML."""
