# Lusito, Ferrante and Maillard 2023, CC BY 4.0. data.source: piaggio, balilla, casaccia, comedia or joint.
defaults: [files, _self_]

name: ligurian
url: https://raw.githubusercontent.com/ConseggioLigure/data/b5de5e61ba57bdcda819c1e6533adae910d7302c
own_mono: monolingual/lij.txt
use_own_mono: false # back-normalization always uses it
