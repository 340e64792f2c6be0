# goo300k, in the Bohorič alphabet (Ljubešić et al.), CC BY-SA 4.0.
defaults: [histnorm, _self_]

part: slovene/slovene-goo300k-bohoric
own_mono: datasets/modern/combined.sl.uniq
