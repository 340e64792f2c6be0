"""Make what `respell normalize` normalizes with, in its own process or in a worker."""

import gc
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import respell
from respell.text.analyzer import Analyzer
from respell.text.rules import Rules
from respell.text.rules_alone import RulesAlone

if TYPE_CHECKING:
    from respell.normalization.normalizer import Normalizer


@dataclass
class Recipe:
    with_model: bool
    model: Path | None
    rules: dict[str, Any]
    """The arguments of `Rules`."""
    device: str
    trust_code: bool

    @cached_property
    def _normalizer(self) -> Normalizer:
        normalizer = respell.load(self.model, Rules(**self.rules), self.device, self.trust_code)
        gc.freeze()  # or the many candidates set off searches of all torch's objects
        return normalizer

    @cached_property
    def analyzer(self) -> Analyzer:
        return self._normalizer if self.with_model else RulesAlone(Rules(**self.rules))

    def load(self, threads: int) -> Analyzer:
        analyzer = self.analyzer
        if self.with_model:
            import torch

            torch.set_num_threads(threads)
        return analyzer

    def identity(self) -> object:
        """A model's name holds the checksums of its files. Answers that it has not learned yet stand beside them."""
        answers = sorted(self._normalizer.model.answers.items()) if self.with_model else []
        return respell.__version__, self.analyzer.name, answers, self.rules, self.device
