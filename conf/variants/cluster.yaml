# `respell cluster`: see docs/variants.md. A run folder remembers the seed and the settings from `corpus` on.
defaults:
  - /job: default
  - _self_
  - experiment: null

step: clusters # the last to run: words, embeddings, neighbours, labels, classifier, queue or clusters
labels: null # a sheet of labels to take in
oracle: null # token, frequency and group: answers the questions and scores the clusters
budget: 0 # how many pairs the oracle labels

corpus: null # a file, a folder, or a list of them
wordlist: null # in place of a corpus: token and frequency
column: null # the column with the text, in tables and JSON Lines
skip: [] # XML elements to leave out, beside teiHeader, note, fw and the like: [stage,speaker]
include: [] # XML elements to read that are left out by default: [note]
language: null # such as nl: its modern forms help to find the clusters, and are their heads
mono: null # modern text or a word list, beside the language or in its place: a file, a folder, or a list of them
encoding: utf-8
device: auto # for a Hugging Face encoder and faiss-gpu: auto, cpu, cuda or mps
sheets: csv # the format of the sheets to label: csv, tsv or xlsx

words:
  min_frequency: 2
  lowercase: true
  hyphens: "-‐¬=⸗„\u00ad" # each of these breaks a word at the end of a line
  remarks: # regular expressions for text to remove, applied in order
    - '(?<![\p{L}\p{M}])[\p{L}\p{M}]*+\[(?:\.{2,}|…)\][\p{L}\p{M}]*' # a word with a gap: ge[...]cht
    - '(?i)[\[(]sic\W?[\])]'
    - '\[(?![\p{L}\p{M}]+\??\])[^\[\]]{0,300}\]' # anything but a run of letters: [fol. 2r], [?]
    - '(?<![\p{L}\p{M}])\[[\p{L}\p{M}]+\??\](?!\p{L})' # a word on its own: [illegible]
    - '\{[^{}]{0,300}\}'
  brackets: ["[]", "()", "<>"] # around letters within a word, these mark an expansion: depende[ert]
  drop_languages: [] # such as [fr,la]

encoder:
  name: characters # or a Hugging Face encoder's name or folder
  dimension: 96 # of the character encoder
  pooling: mean # of a Hugging Face encoder: mean, or first for the first token's vector
  batch_size: 100

neighbours:
  by_vector: 20 # candidates per word
  by_edits: 15
  exact_below: 10000 # longer word lists are searched approximately
  search_again: true # add the pairs that the labels and the classifier point to

classifier:
  edits: true # false leaves it the two vectors alone
  penalties: [1, 0.25, 4] # cross-validation picks one; the first unless another is clearly better
  folds: 4
  platt: false # rescale probabilities on held-out labels; it misleads when those were chosen by uncertainty
  finetune: false # train the encoder too
  finetune_epochs: 2
  finetune_rate: null # null: one that suits the encoder

questions:
  size: 100 # of a round; later rounds grow to a seventh of the labels so far
  plan: [uncertainty] # each round's strategy, the last for all after: uncertainty, bands, nearest, likeliest

queue:
  cutoff: 0.05
  all_pairs: false # score every pair of words, not only the candidates

clusters:
  method: average # or closure, which follows any chain of links
  threshold: 0.4 # the score that joins two groups, once there are many labels
  first_threshold: 0.25 # the same without labels, when probabilities are cautious
  labelled_only: false # once there are labels, leave the model's own links out

hydra:
  help:
    template: |
      usage: respell cluster (corpus=PATH | wordlist=FILE | experiment=demo) [KEY=VALUE...] out=DIR
             respell cluster out=DIR    to go on after labelling

      Find spelling variants. experiment=bruges follows the tutorial of Budts, Malaise and Vosters.
      docs/variants.md explains these settings:

      $CONFIG
