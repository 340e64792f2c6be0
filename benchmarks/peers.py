"""The peers of `speed.py`: the paper's transformer in Hugging Face's Marian and in CTranslate2.

Their weights are random, which costs the same, and they are made to write as much as the references hold.
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch

from respell.normalization.models.precision import has_fast_bfloat16
from respell.text.pairs import Pair

LAYERS, HEADS, WIDTH, FEED_FORWARD = 4, 4, 256, 1024
BATCH = 64
SPECIAL = ["<pad>", "<s>", "</s>", "<unk>"]


def alphabet(pairs: Sequence[Pair]) -> list[str]:
    return SPECIAL + sorted({character for pair in pairs for character in pair.source + pair.target})


def sorted_batches(pairs: Sequence[Pair]) -> Iterator[tuple[list[str], int]]:
    """Sources of about one length, and the mean length of their references with the end token."""
    ordered = sorted(pairs, key=lambda pair: len(pair.source))
    for start in range(0, len(ordered), BATCH):
        batch = ordered[start : start + BATCH]
        yield [pair.source for pair in batch], round(np.mean([len(pair.target) + 1 for pair in batch]))


class Marian:
    """In bfloat16 where the processor has it, as respell is: the weights for inference, autocast for training."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        from transformers import MarianConfig, MarianMTModel

        self.symbols = alphabet(pairs)
        self.ids = {symbol: index for index, symbol in enumerate(self.symbols)}
        shape = {"layers": LAYERS, "attention_heads": HEADS, "ffn_dim": FEED_FORWARD}
        config = MarianConfig(
            vocab_size=len(self.symbols),
            d_model=WIDTH,
            dropout=0.3,
            activation_function="relu",
            pad_token_id=0,
            decoder_start_token_id=1,
            eos_token_id=2,
            forced_eos_token_id=None,
            **{f"{side}_{name}": value for side in ("encoder", "decoder") for name, value in shape.items()},
        )
        self.model = MarianMTModel(config)

    def encode(self, texts: Sequence[str], padding: int = 0) -> torch.Tensor:
        rows = [torch.tensor([*map(self.ids.get, text), 2]) for text in texts]
        return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=padding)

    def normalize(self, pairs: Sequence[Pair], beam: int) -> list[str]:
        self.model.eval().to(torch.bfloat16 if has_fast_bfloat16() else torch.float32)
        results = []
        for sources, length in sorted_batches(pairs):
            ids = self.encode(sources)
            written = self.model.generate(
                ids, attention_mask=ids != 0, num_beams=beam, min_new_tokens=length, max_new_tokens=length
            )
            results += ["".join(self.symbols[index] for index in row) for row in written.tolist()]
        return results

    def train(self, pairs: Sequence[Pair], by_length: bool) -> None:
        """One pass in batches of 20."""
        pairs = sorted(pairs, key=lambda pair: len(pair.source)) if by_length else pairs
        optimizer = torch.optim.Adam(self.model.train().parameters(), betas=(0.9, 0.98))
        for start in range(0, len(pairs), 20):
            sources, targets, *_ = zip(*pairs[start : start + 20], strict=True)
            ids = self.encode(sources)
            with torch.autocast("cpu", torch.bfloat16, enabled=has_fast_bfloat16()):
                loss = self.model(ids, attention_mask=ids != 0, labels=self.encode(targets, -100)).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 0.1)
            optimizer.step()
            optimizer.zero_grad()


def ctranslate2_int8(pairs: Sequence[Pair], threads: int) -> Callable[[Sequence[Pair]], list[str]]:
    import ctranslate2

    symbols, generator = alphabet(pairs), np.random.default_rng(0)

    def matrix(rows: int, columns: int = WIDTH) -> np.ndarray:
        return generator.normal(0, 0.05, (rows, columns)).astype(np.float32)

    def linear(spec: Any, rows: int, columns: int = WIDTH) -> None:
        spec.weight, spec.bias = matrix(rows, columns), np.zeros(rows, np.float32)

    def norm(spec: Any) -> None:
        spec.gamma, spec.beta = np.ones(WIDTH, np.float32), np.zeros(WIDTH, np.float32)

    spec = ctranslate2.specs.TransformerSpec.from_config((LAYERS, LAYERS), HEADS)
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = matrix(len(symbols))
    linear(spec.decoder.projection, len(symbols))
    for stack in (spec.encoder, spec.decoder):
        norm(stack.layer_norm)
        for layer in stack.layer:
            attentions = [(layer.self_attention, (3, 1))]
            if stack is spec.decoder:
                attentions.append((layer.attention, (1, 2, 1)))
            for attention, multiples in attentions:
                norm(attention.layer_norm)
                for projection, multiple in zip(attention.linear, multiples, strict=True):
                    linear(projection, multiple * WIDTH)
            norm(layer.ffn.layer_norm)
            linear(layer.ffn.linear_0, FEED_FORWARD)
            linear(layer.ffn.linear_1, WIDTH, FEED_FORWARD)
    spec.register_source_vocabulary(symbols)
    spec.register_target_vocabulary(symbols)
    spec.validate()
    spec.optimize(quantization="int8")
    with tempfile.TemporaryDirectory() as folder:
        spec.save(folder)
        # A model this small runs fastest with one batch on each thread.
        translator = ctranslate2.Translator(
            folder, compute_type="int8", inter_threads=threads, intra_threads=1
        )

    def normalize(some: Sequence[Pair]) -> list[str]:
        pending = [
            translator.translate_batch(
                [list(source) for source in sources],
                beam_size=1,
                min_decoding_length=length,
                max_decoding_length=length,
                asynchronous=True,
            )
            for sources, length in sorted_batches(some)
        ]
        return ["".join(line.result().hypotheses[0]) for batch in pending for line in batch]

    return normalize
