"""Which pairs of words are compared at all."""
