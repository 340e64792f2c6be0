passes: 10 # how many times the text is respelled; each training epoch takes the next pass
temperature: 1.0 # 0 takes the likeliest spelling; above 0 samples one
reverse: tagged # one model that is told each pair's tag, or `separate` models
spellings: one # each line in one collection's spelling per pass, or in `all` of them
sentences: null # use only the first N lines of the monolingual text
characters: 2000000 # the most that one pass takes, drawn afresh each time
with_targets: true # respell the training targets too
shard: 0 # this job writes every `shards`-th file, from this one
shards: 1
folder: null # where the reverse models and the pairs go; jobs that name the same one share them
