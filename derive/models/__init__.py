"""Evaluation on concrete models, independent of the prover."""
