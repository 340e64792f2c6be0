# The paper's method: one reverse model per source, each giving its best spelling of all the text.
defaults: [sample, _self_]

passes: 1
temperature: 0.0
reverse: separate
spellings: all
characters: null
with_targets: false
