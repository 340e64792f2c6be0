# @package _global_
# Specific and Joint with back-normalization of 3,700 (+BN) and 6,700 (+BN') sentences.
defaults:
  - paper
  - _self_
  - override /backnormalize: beam
  - override /model@reverse: ${model}

# One character-level reverse model per source serves every job.
reverse:
  rerank: false
reverse_seed: 0
reverse_vocab_ratio: 1

hydra:
  sweep:
    subdir: ${hydra:runtime.choices.model}/${job_name:data.source,backnormalize.sentences,tokenizer.vocab_ratio,seed}
  sweeper:
    params:
      backnormalize.sentences: 6700,3700
