"""Of the children of TEI's `choice` and `app`, one counts as the text."""

from collections.abc import Iterable, Iterator

from respell.errors import require
from respell.text.documents.xml.markup import MAX_PIECES, Event, local

_RANKS = {"orig": 1, "corr": 2, "expan": 2, "ex": 2, "sic": 4, "abbr": 4, "am": 4, "reg": 5}
_OTHERS = 3
_READINGS = {"lem": 1, "rdg": 2}
_HOLDERS = ("app", "choice")


def choose(events: Iterable[Event], name: str, regularized: bool = False) -> Iterator[Event]:
    """The events, with `chosen` set. The text is the original spelling, expanded and corrected, or its `reg`."""
    held: list[Event] = []
    depth = 0
    for event in events:
        if not held and not (event.kind == "start" and local(event.value) in _HOLDERS):
            yield event
            continue
        held.append(event)
        depth += (event.kind == "start") - (event.kind == "end")
        if not depth:
            yield from _marked(held, _RANKS | {"reg": 0} if regularized else _RANKS)
            held = []
        elif len(held) > MAX_PIECES:
            require(False, f"{name}, line {held[0].line}: <{held[0].value}> holds over {MAX_PIECES:,} tags")


def _marked(events: list[Event], ranks: dict[str, int]) -> list[Event]:
    # For each open element: its name, and the rank and place of each alternative in it.
    stack: list[tuple[str, list[tuple[int, int]]]] = [("", [])]
    for index, event in enumerate(events):
        if event.kind == "start":
            name, (parent, found) = local(event.value), stack[-1]
            if parent == "choice":
                found.append((ranks.get(name, _OTHERS), index))
            elif parent == "app" and name in _READINGS:
                found.append((_READINGS[name], index))
            stack.append(stack[-1] if name == "rdgGrp" else (name, []))
        elif event.kind == "end":
            _, found = stack.pop()
            if local(event.value) in _HOLDERS:
                best = min(found, default=None)
                for rank, place in found:
                    events[place] = events[place]._replace(chosen=(rank, place) == best)
    return events
