"""What looks wrong in a job's pairs, and how a run reports it."""

from collections.abc import Callable, Sequence
from pathlib import Path

from respell.normalization.data.named import Splits
from respell.runs.folder import FINDINGS
from respell.text.checks import check_splits, warn
from respell.text.files import write_text


def findings_of(splits: Splits, origin: Callable[[str], str]) -> list[str]:
    """Of the parts as they were given. `origin` says what to call a part."""
    parts = {"train": splits.train, "valid": splits.valid, "test": splits.test}
    names = {part: origin(part) for part in parts}
    if len(set(names.values())) < len(names):
        names = {part: f"{name} (as {part})" for part, name in names.items()}
    return check_splits({names[part]: pairs for part, pairs in parts.items() if pairs})


def report_findings(findings: Sequence[str], work: Path, run: Path) -> None:
    """Write all into the folder where the job works, and log the first with their place in the finished run."""
    write_text(work / FINDINGS, "".join(line + "\n" for line in findings))
    warn(findings, f"in {run / FINDINGS}")
