# The Anselm corpus (Bochum), CC BY-SA 3.0.
defaults: [histnorm, _self_]

part: german/german-anselm
own_mono: datasets/modern/combined.de.uniq
