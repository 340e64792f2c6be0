"""From a corpus to its word list and concordance."""
