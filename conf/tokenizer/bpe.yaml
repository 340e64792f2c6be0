vocab_ratio: 1 # the transformers' vocabulary, as a multiple of the alphabet; 1 is character level
