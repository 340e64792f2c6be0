"""Train a channel model on a corpus that has no pairs, or few."""
