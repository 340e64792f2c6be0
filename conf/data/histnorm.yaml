# What the four sets collected by Bollmann 2019 share. Validation data comes out of the training tokens.
defaults: [files, _self_]

name: histnorm
url: https://raw.githubusercontent.com/coastalcph/histnorm/0eac17927d3a3fa5cc4e2472d57f3acca41c6655
part: ???
test_on: test # or dev
running: true
as_printed: false # true: lines with their capitals and punctuation, and the dev part for validation
own_mono: null
use_own_mono: true
