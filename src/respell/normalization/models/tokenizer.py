"""Byte-pair encoding that gives back any string."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from tokenizers import Regex, Tokenizer, models, pre_tokenizers, trainers

from respell.errors import require

SPECIAL = 3  # ids 0 to 2 are padding, start and end; no text encodes to them
START, END = 1, 2


def _by_words(tokenizer: Tokenizer) -> Tokenizer:
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(" ?[^ ]+| "), behavior="isolated")
    return tokenizer


def learn_bpe(texts: Sequence[str], alphabet: Iterable[str], ratio: float) -> dict[str, Any]:
    """Learn `ratio` times as many tokens as the texts and `alphabet` have characters, or as many as there are."""
    require(ratio >= 1, f"tokenizer.vocab_ratio must be at least 1, not {ratio}")
    characters = sorted(set(alphabet).union(*texts))
    tokenizer = _by_words(Tokenizer(models.BPE()))
    size = round(ratio * len(characters))
    trainer = trainers.BpeTrainer(vocab_size=size, initial_alphabet=characters, show_progress=False)
    tokenizer.train_from_iterator(texts, trainer)
    model = json.loads(tokenizer.to_str())["model"]
    return {"tokens": sorted(model["vocab"], key=model["vocab"].get), "merges": model["merges"]}


class BpeTokenizer:
    """Characters outside the vocabulary become their bytes, with ids from `size` up.

    Networks have no rows for those ids: `Normalizer` hides unknown characters before they are encoded.
    """

    def __init__(self, tokens: Sequence[str], merges: Sequence[Sequence[str]]) -> None:
        self.tokens = [""] * SPECIAL + list(tokens)
        self.size = len(self.tokens)
        self._bytes = [token.encode() for token in self.tokens] + [bytes([byte]) for byte in range(256)]
        self._ids = {token: index for index, token in enumerate(tokens, SPECIAL)}
        self._bpe = _by_words(Tokenizer(models.BPE(self._ids, [(left, right) for left, right in merges])))
        self._merges = bool(merges)

    def encode(self, text: str) -> list[int]:
        ids, start = [], 0
        for position, character in enumerate(text):
            if character not in self._ids:
                ids += self._encode_known(text[start:position]) + [
                    self.size + byte for byte in character.encode()
                ]
                start = position + 1
        return ids + self._encode_known(text[start:])

    def decode(self, ids: Iterable[int]) -> str:
        return b"".join(self._bytes[index] for index in ids).decode()

    def _encode_known(self, text: str) -> list[int]:
        return self._bpe.encode(text).ids if self._merges else [self._ids[character] for character in text]
