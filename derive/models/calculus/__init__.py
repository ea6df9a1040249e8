"""Rigorous limits, derivatives, integrals and quantifiers over infinite sets of reals."""
