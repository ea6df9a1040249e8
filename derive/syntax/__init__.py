"""Text to trees: the proof language, plain formulas and LaTeX, as written."""
