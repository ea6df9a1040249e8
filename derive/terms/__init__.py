"""Typed terms, and the elaboration of syntax into them."""
