# The King James Bible of 1611, paired with its spelling of 1769. Public domain.
defaults: [files, _self_]

name: kjv-1611
url: https://raw.githubusercontent.com/aruljohn/Bible-kjv-1611/8ef066868ad1b7204d7be48658ea3bd1783d409b
target_url: https://raw.githubusercontent.com/aruljohn/Bible-kjv/a9aa4e55afbb3e095f57e4b14cd1f22c5ee8d7c9
