# @package _global_
# Specific and Joint, at the ratio that figure2 chose. Runs that figure2 has made are not made again.
defaults: [paper, _self_]
