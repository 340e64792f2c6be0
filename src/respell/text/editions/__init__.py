"""Make training pairs from two editions of one work."""
