# @package _global_
# A few seconds on a model-written sample in the manner of 18th-century Dutch depositions.
corpus: ${respell.sample:variants.txt}
questions:
  size: 30
