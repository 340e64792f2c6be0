# @package _global_
# The ready model `english`. docs/ready-models.md says how to get the corpus.
defaults:
  - ready
  - override /data: kjv

data:
  corpus: ${respell.data:eebo}
  language: en
  most_uses: 2
  also_spelled: {w: vv} # these printers had enough of the letter, and many had not
backnormalize:
  characters: 700000
  with_targets: false
reverse:
  schedule:
    epochs: 2
model:
  schedule:
    budget: 24000000
card:
  license: cc0-1.0
  language: en
  period: 1590–1640
  source: the King James Bible of 1611 and 1769, and three books of the Text Creation Partnership
