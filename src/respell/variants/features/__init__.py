"""What the classifier sees of a pair of words."""
