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
    doubling: 0.8 # for each letter that is single on one side and double on the other
    split: 4.5 # it is two common words that the corpus writes apart too
    ending: -1.0 # the last letter differs, which is more often another inflection than another spelling
    longer_ending: -0.25 # the candidate adds to the old word's end
    length: 0.52 # for each letter, since every other score favours short candidates
    length_of_unknown: 0.08
    # The modern words:
    prior: 0.5 # log-probability of the candidate
    prior_of_short: 0.45 # the same, over the old word's length
    known: 0.5 # it is in the lexicon
    tail: -0.12 # but among the rarest words, where a language's list has mistakes and old spellings
    listed: 1.4 # data.mono has it, beside data.language
    letters_of_known: 0.12 # log-probability of its letters
    letters_of_unknown: 0.05
    stem_of_unknown: 0.14 # words of the lexicon start like it
    change_to_unknown: -0.5
    change_to_abbreviation: -1.0 # it has one or two letters, and is none of the commonest words
    change_to_rarer: -0.4 # by how much the old word itself is commoner in modern text
    change_of_modern: -1.3 # the old word is itself about as common in modern text
    change_of_living: -0.35 # the old word is frequent in the corpus, and still in use
    # Names, by the share of the old word's uses that have a capital:
    change_of_name: -1.1
    change_of_name_to_unknown: -2.0
    prior_of_name: -0.15
    # The rest of the corpus:
    too_frequent: -1.2 # the old word is short, and far commoner than the candidate
    too_frequent_of_leading: -0.75 # the same without a bound, for the few words that lead the corpus
    surplus: -0.65 # so it is together with the candidate's other spellings; a living word may stay all the same
    excess: -0.55 # the corpus would use it far more than modern text does, which then only quotes it
    taken: -0.2 # the other spellings are as frequent as the candidate should be
    in_use: 0.3 # other spellings stand for it at all
    contexts: 3.9 # the old word has the neighbours that they have, or that it has in data.mono
    contexts_due: -1.4 # how far it would have them, were it the same word
    # In running text:
    neighbours: 1.0 # the words on either side of this one use
    modern: -1.5 # log-odds, before its words are read, that a segment is in modern spelling already
