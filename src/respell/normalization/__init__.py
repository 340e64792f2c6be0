"""Train and run spelling normalizers."""
