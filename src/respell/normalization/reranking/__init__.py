"""Choose among a model's candidates with a lexicon, n-gram models and the seen words."""
