"""From probabilities of pairs to clusters, and their files."""
