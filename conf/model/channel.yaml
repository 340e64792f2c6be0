# A noisy channel, which learns from data.corpus with no pairs. Giving data.corpus chooses it.
name: channel
network:
  max_length: 200 # characters in a segment
  most_words: 30000 # the commonest words of the corpus, which it learns from; it reads all others too
  rounds: 7 # at most, but for those that an oracle's answers take
  tolerance: 0.5 # stop once a search for new candidates changes no more than this percentage of the tokens
  weights: # of the evidence for a candidate
    channel: 0.99
    reading: 0.51
    unchanged: 0.21
    prior: 0.6
    prior_of_short: 0.21
    prior_of_frequent: -0.15
    prior_of_name: 0.05
    unchanged_name: -0.09
    channel_of_name: 0.07
    listed: 1.91
    known: 0.16
    letters_of_known: 0.32
    letters_of_unknown: 0.22
    length: 0.71
    too_frequent: -0.57
    in_use: 0.3
    taken: 0.09
    missing: 0.2
    surplus: -0.54
    surplus_of_short: 0.57
    contexts: 1.27
    contexts_total: 0.11
    neighbours: 0.5
    modern: -2.0
