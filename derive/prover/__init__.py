"""Proof search. Nothing here is trusted: it proposes, and the kernel decides."""
