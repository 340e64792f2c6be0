"""Score models and predictions, and choose among runs."""
