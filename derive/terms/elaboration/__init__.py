"""What each form of the notation means, as a term. `derive.terms.elaborate` is the way in."""
