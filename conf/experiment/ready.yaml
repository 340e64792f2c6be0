# @package _global_
# What the ready models but `bundled` share: one narrow network, for speed, which also learns its language's words from
# back-normalized lists; and a reranker that knows only wordfreq's frequencies, so that no word of a corpus is stored.
defaults:
  - override /backnormalize: sample

model:
  rerank: language
  network:
    members: 1
    width: 128
    dropout: 0.1
    character_dropout: 0.02
    max_length: 120
  schedule:
    budget: 30000000
    synthetic_epochs: 40
    batch_characters: 2400
    most_batches: null
    shortest_cut: 30
    weight_decay: 0.05
    upsample: 1
    closing_epochs: 1
reverse:
  network:
    width: 128
    dropout: 0.1
  schedule:
    budget: 3000000
