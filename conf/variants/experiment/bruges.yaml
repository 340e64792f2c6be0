# @package _global_
# The recipe of Budts, Malaise and Vosters for the Bruges witness depositions.
words:
  drop_languages: [fr]
encoder:
  name: emanjavacas/GysBERT
  pooling: first
neighbours:
  by_vector: 50
  by_edits: 0
  search_again: false
classifier:
  edits: false
  platt: true
  penalties: [0.1, 0.01, 1]
questions:
  size: 1000
  plan: [nearest, bands, bands, bands, bands, likeliest]
clusters:
  method: closure
  labelled_only: true
