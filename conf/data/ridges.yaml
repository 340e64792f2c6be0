# RIDGES (Lüdeling et al.), CC BY 3.0.
defaults: [histnorm, _self_]

part: german/german-ridges
own_mono: datasets/modern/combined.de.uniq
