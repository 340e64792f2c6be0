# @package _global_
# The ready model `dutch`. docs/ready-models.md says how to get the corpus.
defaults:
  - ready

data:
  corpus: ${respell.data:daghregisters}
  language: nl
  most_uses: 3
backnormalize:
  characters: 500000
  with_targets: false
reverse:
  schedule:
    epochs: 3
model:
  schedule:
    budget: 20000000
card:
  license: cc0-1.0
  language: nl
  period: 17th century
  source: the Daghregisters of Batavia (GLOBALISE, Huygens Institute)
