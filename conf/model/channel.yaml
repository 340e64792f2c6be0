# A noisy channel, which learns from data.corpus with no pairs. Giving data.corpus chooses it.
name: channel
network:
  max_length: 200 # characters in a segment
  most_words: 30000 # the commonest words of the corpus, which it learns from; it reads all others too
  rounds: 7 # at most, but for those that an oracle's answers take
  tolerance: 0.5 # stop once a search for new candidates changes no more than this percentage of the tokens
  weights: # of the evidence for a candidate; `benchmarks/unpaired.py` measures a change
    # The corpus's habits:
    channel: 0.65 # log-probability that the candidate is written as the old word
    reading: 0.45 # the other way round, by the old word's letters alone
    ending: -1.1 # the last letter differs, which is more often another inflection than another spelling
    length: 0.6 # for each letter, since every other score favours short candidates
    # The modern words:
    prior: 0.5 # log-probability of the candidate
    prior_of_short: 0.5 # the same, over the old word's length
    known: 0.5 # it is in the lexicon
    listed: 1.4 # data.mono has it, beside data.language
    letters_of_known: 0.15 # log-probability of its letters
    letters_of_unknown: 0.05
    stem_of_unknown: 0.2 # words of the lexicon start like it
    change_to_unknown: -0.6
    change_of_modern: -1.4 # the old word is itself about as common in modern text
    # Names, by the share of the old word's uses that have a capital:
    change_of_name: -1.0
    change_of_name_to_unknown: -2.0
    prior_of_name: -0.15
    # The rest of the corpus:
    too_frequent: -1.2 # the old word is short, and far commoner than the candidate
    surplus: -0.75 # so it is together with the candidate's other spellings
    taken: -0.2 # the other spellings are as frequent as the candidate should be
    in_use: 0.35 # other spellings stand for it at all
    contexts: 4.05 # the old word has the neighbours that they have, or that it has in data.mono
    contexts_due: -1.6 # how far it would have them, were it the same word
    # In running text:
    neighbours: 1.0 # the words on either side of this one use
    modern: -1.5 # log-odds, before its words are read, that a segment is in modern spelling already
