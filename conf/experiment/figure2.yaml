# @package _global_
# Validation CER by vocabulary ratio. The tagger has no tokenizer, so this is for the transformers.
defaults:
  - paper
  - _self_
  - override /model: transformer_small

tokenizer:
  vocab_ratio: 1

hydra:
  sweeper:
    params:
      tokenizer.vocab_ratio: 1,1.25,1.5,1.75,2
