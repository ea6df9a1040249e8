"""Goals about real numbers: roots, logarithms, powers and the calculus that compares them."""
