"""Data sets, splits and training examples."""
