"""What the core asks of analysis."""

TACTICS = ()
EVALUATORS = {}
