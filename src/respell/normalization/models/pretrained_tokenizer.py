"""Any Hugging Face tokenizer, made to write exactly the text that it is given."""

import base64
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from respell.normalization.models.guards import PLACEHOLDER
from respell.text.folding import lower

LONGEST_PIECE = 16  # in characters, of a word that the tokenizer cannot write whole
CACHED = 50_000
Ids = tuple[int, ...]


def packed_files(tokenizer: Any) -> dict[str, str]:
    """What `save_pretrained` writes, fit for JSON."""
    with TemporaryDirectory() as folder:
        tokenizer.save_pretrained(folder)
        files = (path for path in sorted(Path(folder).iterdir()) if path.is_file())
        return {path.name: base64.b64encode(zlib.compress(path.read_bytes())).decode() for path in files}


def _unpacked(files: Mapping[str, str]) -> Any:
    from transformers import AutoTokenizer

    with TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, Path(name).name).write_bytes(zlib.decompress(base64.b64decode(content)))
        return AutoTokenizer.from_pretrained(folder, trust_remote_code=False, local_files_only=True)


class ExactTokenizer:
    """Tokenizers drop, exchange and lower-case characters, so each word's ids are checked by decoding them.

    `added` holds characters that the tokenizer cannot write. They take the ids from `first_added` up.
    """

    def __init__(self, files: Mapping[str, str], added: Sequence[str]) -> None:
        self.files, self.added = files, list(added)
        self._tokenizer = tokenizer = _unpacked(files)
        self._vocabulary: dict[str, int] = tokenizer.get_vocab()
        self.first_added = max(self._vocabulary.values()) + 1
        self.size = self.first_added + len(added)
        marked = (index for index, token in tokenizer.added_tokens_decoder.items() if token.special)
        self.special = {*tokenizer.all_special_ids, *marked}
        self._added_ids = {character: (index,) for index, character in enumerate(added, self.first_added)}
        self._anchor = tokenizer.encode("a", add_special_tokens=False)
        self._text, self._word = lru_cache(CACHED)(self._text_of), lru_cache(CACHED)(self._word_ids)
        framed = tokenizer.encode("a")
        start = framed.index(self._anchor[0])
        self.before, self.after = framed[:start], framed[start + len(self._anchor) :]
        """The special tokens that the network expects around a text."""
        self.end: int = tokenizer.sep_token_id if tokenizer.eos_token_id is None else tokenizer.eos_token_id

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle without the caches, which would not, and without paths to files that are gone."""
        return ExactTokenizer, (self.files, self.added)

    def encode(self, text: str) -> list[int]:
        """Each word has a space before it. A capital without a token is given as its small letter."""
        return [index for word in text.split(" ") for index in self._word(" " + word)]

    def spell(self, ids: Sequence[int]) -> Iterator[tuple[str, slice]]:
        """The text in parts, each with the tokens that write it. A character may take several."""
        start = 0
        for end, index in enumerate(ids, 1):
            if index >= self.first_added:
                text = self.added[index - self.first_added]
            elif not (text := self._text(tuple(ids[start:end]))) or text.endswith(PLACEHOLDER):
                continue
            yield text, slice(start, end)
            start = end

    def exactly(self, text: str) -> Ids:
        """Ids that write just this text after another, if there are any."""
        if text in self._added_ids or PLACEHOLDER in text:  # which to a decoder stands for broken bytes
            return self._added_ids.get(text, ())
        usual = tuple(self._tokenizer.encode(text, add_special_tokens=False))
        # Within a word, the space that many tokenizers put first must go.
        lone = [(self._vocabulary[token],) for token in (text, "##" + text) if token in self._vocabulary]
        exact = (
            ids
            for ids in (usual, *lone, usual[1:])
            if self.special.isdisjoint(ids) and "".join(part for part, _ in self.spell(ids)) == text
        )
        return next(exact, ())

    def _text_of(self, ids: Ids) -> str:
        """Decoded after another token, because the first one loses its space."""
        before, whole = (
            self._tokenizer.convert_tokens_to_string(self._tokenizer.convert_ids_to_tokens(each))
            for each in (self._anchor, [*self._anchor, *ids])
        )
        return whole.removeprefix(before)

    def _word_ids(self, word: str) -> Ids:
        """The tokenizer's own ids; if they lose anything, those of the longest pieces that it can write."""
        if whole := self.exactly(word):
            return whole
        ids: list[int] = []
        while word:
            sizes = range(min(len(word), LONGEST_PIECE), 0, -1)
            found = ((size, own) for size in sizes if (own := self.exactly(word[:size])))
            size, own = next(found, None) or (1, self.exactly(lower(word[0])))
            ids += own
            word = word[size:]
        return tuple(ids)
