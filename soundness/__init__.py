"""Measures the checker against the evaluator. `python -m soundness --help` lists the runs."""
