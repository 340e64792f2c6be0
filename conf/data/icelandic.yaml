# IcePaHC (Wallenberg et al.), LGPL 3.
defaults: [histnorm, _self_]

part: icelandic/icelandic-icepahc
