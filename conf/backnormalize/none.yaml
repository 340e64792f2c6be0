defaults: [sample, _self_]

passes: 0
