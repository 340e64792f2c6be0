from respell.variants.corpus.spellings import Spellings


def test_vowels_are_found_in_any_alphabet():
    words = "мама молоко корова дорога голова работа малина калина радио лимон народ город вода книга"
    spellings = Spellings(words.split())
    assert list(spellings.skeleton[1:4]) == ["млк", "крв", "дрг"]
