"""The model card: a README.md with the Hugging Face Hub's metadata. It holds no path and no word of the data."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from respell.errors import RespellError
from respell.runs.products import CARD, CARD_MARK, is_users_card
from respell.text.files import write_text

if TYPE_CHECKING:
    from respell.normalization.normalizer import Normalizer

SCORES = {"cer": "Character error", "wer": "Word error", "word_accuracy": "Word accuracy"}
PARTS = {"valid": "validation", "test": "test"}


@dataclass
class About:
    """What only a model's maker can say. See `card` in conf/train.yaml."""

    license: str | None = None
    language: str | None = None
    period: str | None = None
    source: str | None = None


@dataclass
class Card:
    about: About = field(default_factory=About)
    data: Mapping[str, str] = field(default_factory=dict)
    """What the model was made from, as labels and their texts."""
    metrics: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """As in metrics.json, for the parts that were not trained on."""


def write_card(folder: Path, normalizer: Normalizer, card: Card) -> None:
    """A README that is the user's own stays."""
    if not is_users_card(folder / CARD):
        header = yaml.safe_dump(_metadata(normalizer, card), allow_unicode=True, sort_keys=False)
        write_text(
            folder / CARD, "\n\n".join([f"---\n{header}---", CARD_MARK, *_body(normalizer, card)]) + "\n"
        )


def read_card(folder: Path) -> dict[str, Any]:
    """The card's metadata; none if it has no card."""
    path = folder / CARD
    text = path.read_text(encoding="utf-8") if path.is_file() else ""
    try:
        return dict(next(yaml.safe_load_all(text))) if text.startswith("---") else {}
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise RespellError(f"{path}: damaged metadata: {' '.join(str(error).split())}") from error


def headline(metadata: Mapping[str, Any]) -> str | None:
    """The word error, or else the first score, of the last part, which is the test part if there is one."""
    for model in metadata.get("model-index", ()):
        result = model["results"][-1]
        score = min(result["metrics"], key=lambda each: each["type"] != "wer")
        return f"{score['name'].lower()} {score['value']:.2f}% ({result['dataset']['split']})"
    return None


def _metadata(normalizer: Normalizer, card: Card) -> dict[str, Any]:
    about, origin = card.about, normalizer.model.base_model
    results = [
        {
            "task": {"type": "text-normalization"},
            "dataset": {"type": "pairs", "name": about.source or "own data", "split": PARTS[part]},
            "metrics": [
                {"type": key, "name": name, "value": round(scores[key], 2)} for key, name in SCORES.items()
            ],
        }
        for part, scores in card.metrics.items()
    ]
    metadata: dict[str, Any] = {
        "library_name": "respell",
        "license": about.license,
        "language": about.language,
        "tags": ["respell", "spelling-normalization"],
        "base_model": origin if origin and "/" in origin else None,
        "period": about.period,
        "source": about.source,
        "respell_version": version("respell"),
        "model-index": results and [{"name": normalizer.model.name, "results": results}],
    }
    return {key: value for key, value in metadata.items() if value}


def _body(normalizer: Normalizer, card: Card) -> Iterator[str]:
    model, about = normalizer.model, card.about
    weights = sum(each.numel() for each in model.stored_state().values())
    facts = {
        "Model": f"`{model.name}`, {weights:,} weights{', with a reranker' * bool(normalizer.reranker)}",
        "Pretrained network": model.base_model and f"`{model.base_model}`, under its own licence",
        "Made with": f"respell {version('respell')}",
    }
    if model.profile.tags:
        yield "# A reverse spelling model"
        yield "It turns normalized text back into the spelling of its sources, to make synthetic pairs."
    else:
        yield "# A spelling normalizer"
        yield "```sh\nrespell normalize --model FOLDER text.txt  # or, from the hub: --model hf:OWNER/NAME\n```"
    yield _list(facts)
    yield "## Data"
    yield _list({"Source": about.source, "Language": about.language, "Period": about.period, **card.data})
    if card.metrics:
        yield "## Scores"
        yield "In percent. The figure in brackets is for leaving the text as it is."
        yield _table(card.metrics)
    yield "## Limits"
    yield (
        "It knows the spellings of its training data. On text of another time, place or kind it does worse than "
        "on held-out lines of that data. It respells; it does not translate, or replace obsolete words."
    )
    yield "These files hold words of the text that it was trained on:"
    yield _list(_revealing(normalizer))
    yield "## Licence"
    yield about.license or "Its maker has stated none."


def _revealing(normalizer: Normalizer) -> dict[str, str | None]:
    return {
        "`config.json`": "the alphabet, the names of collections, and frequent edits, word parts and abbreviations",
        "`weights.safetensors`": normalizer.model.holds_words,
        "`reranker.safetensors`": "every word, with its count and its spellings, and hashed character n-grams"
        if normalizer.reranker and normalizer.reranker.holds_words
        else None,
        "`corrections.json`": "every line that it was fine-tuned on, as readable text"
        if normalizer.corrections
        else None,
    }


def _list(facts: Mapping[str, str | None]) -> str:
    return "\n".join(f"- {label}: {' '.join(text.split())}" for label, text in facts.items() if text)


def _table(metrics: Mapping[str, Mapping[str, Any]]) -> str:
    rows = [["Part", "Lines", *SCORES.values()], ["---", *["--:"] * (len(SCORES) + 1)]]
    for part, scores in metrics.items():
        cells = (f"{scores[key]:.2f} ({scores[f'copy_{key}']:.2f})" for key in SCORES)
        rows.append([PARTS[part], f"{scores['lines']:,}", *cells])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
