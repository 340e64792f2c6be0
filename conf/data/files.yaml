# Your own files. Each of these takes one file or a [list].
train: null # pairs: source<TAB>target[<TAB>tag]
valid: null # without it, a part of the training pairs is held out
test: null
mono: null # running text or a word list in the target spelling
synthetic: null # a folder that `respell backnormalize` wrote, or pairs
language: null # the code of the target language, such as nl, for its word frequencies
# To learn with no pairs, or few:
corpus: null # files or folders of old text, or a word list with frequencies
answers: null # a sheet of words with their modern forms
oracle: null # pairs that answer in place of a person, for measuring
budget: null # how many words the oracle answers
oracle_errors: 0.0 # the share that it answers wrongly
# For two line-aligned files: data.train names the originals and data.train_target their normalizations.
train_target: null
valid_target: null
test_target: null
# The columns or JSON fields of the originals and their normalizations, by name or by number from 1.
source_column: null
target_column: null
encoding: utf-8
source: joint # or one tag, to use that collection alone
limit: null # use only the first N training pairs
most_uses: null # thin out large data: drop a training pair if N others have each of its words
also_spelled: null # a habit that the originals lack, such as {w: vv}; a twentieth of the pairs are copied with it
running: false # the pairs are the tokens of a text, in order: join them, so that the model has their context
valid_share: 0.1
split_seed: 0
learn_valid: false # once given validation pairs are scored, the reranker learns them too, as it does held-out ones
