"""Write api.md from the docstrings: `make docs`."""

import sys
from collections.abc import Iterator
from pathlib import Path

import griffe

SOURCE = Path(__file__).resolve().parents[1] / "src"
INTRODUCTION = """# API reference

`make docs` writes this page from the docstrings. [python.md](python.md) has examples.
What is not listed here is internal."""
IMPORTS = {
    "Normalizing": ["load", "RespellError", "text.rules.Rules", "text.rules_alone.RulesAlone"],
    "Training, scoring and clustering": ["train", "evaluate", "cluster"],
    "Documents and tables": [
        "text.documents.rewrite.normalize_documents",
        "text.documents.parts.Options",
        "text.tables.read_table",
        "text.tables.Column",
    ],
    "Scores": ["normalization.metrics.ErrorRates"],
    "Variants": ["variants.project.Project"],
}
RESULTS = {
    "Normalizing": [
        "normalization.normalizer.Normalizer",
        "text.analysis.Analysis",
        "text.analysis.Word",
        "text.analysis.Alternative",
    ],
    "Documents and tables": ["text.tables.Row"],
    "Variants": [
        "variants.workspace.snapshot.Link",
        "variants.workspace.snapshot.Contradiction",
        "variants.clustering.clusters.Cluster",
    ],
}
"""What users are given, and need not import or construct."""
INTERNAL = {
    "Normalizer.reads",
    "Rules.affects",
    "Rules.apply",
    "Project.question_after",
    "Project.last_training",
    "Project.is_queued",
    "Column.names",
}
STARS = {griffe.ParameterKind.var_positional: "*", griffe.ParameterKind.var_keyword: "**"}
WIDTH = 100


def signature(name: str, function: griffe.Function, returns: bool = True) -> str:
    parameters: list[str] = []
    for each in function.parameters:
        if each.kind is griffe.ParameterKind.keyword_only and not any(p[0] == "*" for p in parameters):
            parameters.append("*")
        if each.kind in STARS:
            parameters.append(f"{STARS[each.kind]}{each.name}: {each.annotation}")
        elif each.name != "self":
            parameters.append(f"{each.name}: {each.annotation}" + f" = {each.default}" * bool(each.default))
    end = f" -> {function.returns}" * returns
    line = f"{name}({', '.join(parameters)}){end}"
    if len(line) > WIDTH:
        line = name + "(\n" + "".join(f"    {each},\n" for each in parameters) + ")" + end
    return line


def docstring(item: griffe.Object) -> str:
    if not item.docstring:
        sys.exit(f"{item.path} has no docstring")
    return item.docstring.value


def fields(record: griffe.Class) -> str:
    rows = [("Field", "Type", "Default", "Meaning"), ("---",) * 4]
    for each in record.attributes.values():
        if f"{record.name}.{each.name}" not in INTERNAL:
            meaning = " ".join(each.docstring.value.split()) if each.docstring else ""
            default = f"`{each.value}`" if each.value else ""
            rows.append((f"`{each.name}`", f"`{each.annotation}`", default, meaning))
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows)


def describe_class(item: griffe.Class, imported: bool) -> Iterator[str]:
    is_record = "dataclass" in item.labels or "NamedTuple" in map(str, item.bases)
    if imported and not is_record and "__init__" in item.functions:
        yield code(signature(item.name, item.functions["__init__"], returns=False))
    yield docstring(item)
    if is_record:
        yield fields(item)
    for name, method in item.functions.items():
        if not name.startswith("_") and f"{item.name}.{name}" not in INTERNAL:
            yield from (f"#### {item.name}.{name}", code(signature(name, method)), docstring(method))


def code(text: str) -> str:
    return f"```py\n{text}\n```"


def describe(package: griffe.Module, path: str, imported: bool) -> Iterator[str]:
    item = package[path]
    yield f"### {item.name}"
    if imported:
        yield f"`from {item.parent.path} import {item.name}`"
    if item.is_class:
        yield from describe_class(item, imported)
    else:
        yield from (code(signature(item.name, item)), docstring(item))


def page() -> str:
    package = griffe.load("respell", search_paths=[SOURCE], allow_inspection=False)
    blocks = [INTRODUCTION]
    for title, paths in IMPORTS.items():
        blocks.append(f"## {title}")
        for path in (*paths, *RESULTS.get(title, ())):
            blocks += describe(package, path, imported=path in paths)
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("api.md").write_text(page(), encoding="utf-8")
