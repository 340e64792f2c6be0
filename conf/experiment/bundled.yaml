# @package _global_
# The bundled Ligurian model: one network and no reranker, so it is fast and holds no corpus text.
defaults:
  - best
  - override /data: ligurian

model:
  rerank: false
  network:
    members: 1
