"""Carry a word's capitals over to its new spelling."""

from respell.text.align import align_characters
from respell.text.folding import lower


def carry_case(source: str, spelled: str, all_caps: bool = False) -> str:
    """Give the lower-case `spelled` the capitals of `source`.

    `all_caps` says that the word stands among words in capitals, where a lone `A` becomes `AH`, not `Ah`.
    """
    folded = lower(source)
    if folded == source:
        return spelled
    if folded == spelled:
        return source
    if source.isupper() and (all_caps or sum(map(str.isupper, source)) > 1):
        return spelled.upper()
    parts = []
    owed = False  # a capital whose letter was deleted passes to the next letter
    for index, (character, edit) in enumerate(zip(source, align_characters(folded, spelled), strict=True)):
        doubles = not edit and source[max(index - 1, 0) : index].isupper()  # as in `VVhat`
        owed = owed or (character != folded[index] and not doubles)
        letter = next((place for place, each in enumerate(edit) if each.isalpha()), None)
        if owed and letter is not None:
            in_run = source[index + 1 : index + 2].isupper() or source[max(index - 1, 0) : index].isupper()
            rest = edit[letter:]
            edit = edit[:letter] + (rest.upper() if in_run else rest[0].title() + rest[1:])
            owed = False
        parts.append(edit)
    return "".join(parts)
