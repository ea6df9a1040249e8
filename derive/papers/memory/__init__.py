"""What a check of a document keeps for the next, so that an edit costs only what depends on it."""
