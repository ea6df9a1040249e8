"""Limits, derivatives, integrals, series and optima. SymPy proposes; the library's lemmas check."""
