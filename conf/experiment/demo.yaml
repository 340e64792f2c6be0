# @package _global_
# A model in about a minute, on model-written imitations of Early Modern English spelling.
data:
  train: ${respell.sample:english-train.tsv}
  test: ${respell.sample:english-test.tsv}
model:
  network:
    width: 64
  schedule:
    epochs: 20
show: 8
