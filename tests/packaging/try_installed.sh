#!/usr/bin/env bash
# Use the given `respell` command from outside the checkout: train each model, normalize with it, and cluster.
set -euo pipefail
respell=$1
stored=${RESPELL_DATA:+$(cd "$RESPELL_DATA/.." && pwd)/stored/3dd9553}
unset PYTHONPATH WANDB_MODE

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

for model in tagger transformer transformer_small; do
  "$respell" train "model=$model" 'data.train=${respell.sample:english-test.tsv}' trainer.max_epochs=1 "out=$model"
  echo "Wee haue liued here." | "$respell" normalize --model "$model" | grep .
done
echo "Ûnn-a" | "$respell" normalize | grep -x Unna

if [ -d "$stored" ]; then
  cp -R "$stored/transformer" stored && chmod -R u+w stored
  "$respell" normalize --model stored <"$stored/lines.txt" | diff - "$stored/transformer.expected.txt"
fi

"$respell" cluster experiment=demo out=variants
test -s variants/clusters.tsv
