import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from respell.normalization.models.tokenizer import SPECIAL, BpeTokenizer, learn_bpe

TEXTS = ["the sun and the sea", "under the salt sea sand", "a lady and the sun"]
TOKENIZERS = [BpeTokenizer(**learn_bpe(TEXTS, "", ratio)) for ratio in (1, 2)]


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@given(text=st.text() | st.text("the sand▁<s>\t\n"))
@example(text="  <s> ▁the</s> ☧ ꝑ <0x41> ")
def test_any_string_comes_back(tokenizer, text):
    ids = tokenizer.encode(text)
    assert tokenizer.decode(ids) == text
    assert all(index >= SPECIAL for index in ids)


@pytest.mark.parametrize("ratio", [1, 1.25, 1.5, 2])
def test_the_vocabulary_is_a_multiple_of_the_alphabet(ratio):
    assert len(learn_bpe(TEXTS, "", ratio)["tokens"]) == round(ratio * len(set("".join(TEXTS))))


def test_merges_shorten_text():
    characters, merged = (len(tokenizer.encode(TEXTS[0])) for tokenizer in TOKENIZERS)
    assert merged < characters == len(TEXTS[0])
