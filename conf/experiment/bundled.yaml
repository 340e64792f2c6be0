# @package _global_
# The bundled Ligurian model: one narrow network and no reranker, so it is fast and holds no corpus text.
defaults:
  - best
  - override /data: ligurian

model:
  rerank: false
  network:
    members: 1
    width: 128
    dropout: 0.1
  schedule:
    synthetic_epochs: 16
