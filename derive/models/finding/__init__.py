"""Proposes models. Nothing here is trusted: the evaluator confirms each one."""
