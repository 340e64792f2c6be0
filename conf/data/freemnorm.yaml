# FreEMnorm (Gabay and Gambette 2022), CC BY 4.0.
defaults: [files, _self_]

name: freemnorm
test_on: test # or dev
url: https://raw.githubusercontent.com/FreEM-corpora/FreEMnorm/f2831fc241ef390e3c45aa02a9521153ff68ae96
