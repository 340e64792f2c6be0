"""The `respell` command: pick a subcommand, and turn users' mistakes into one line."""

import importlib
import io
import os
import sys
from collections.abc import Sequence

import respell
from respell.errors import RespellError
from respell.text.options import DATA_KEYS, FLAGS, KEYWORDS, options_as

# Each name is a module of this package with a `main(argv)`, imported only when it is called.
COMMANDS = {
    "normalize": "normalize text, documents and tables",
    "models": "list the ready models",
    "train": "train a normalizer",
    "align": "make training pairs from two editions of one work",
    "evaluate": "score a model or a file of predictions",
    "backnormalize": "make synthetic pairs from text in the standard spelling",
    "report": "turn a sweep into tables, plots and an HTML report",
    "cluster": "find spelling variants in a corpus",
    "find": "show a word's variants and their lines",
    "review": "label pairs, check clusters and proofread in the browser",
}
COMPLETION = ("-sc", "--shell-completion")
OPTION_FORMS = {"normalize": FLAGS} | dict.fromkeys(("train", "evaluate", "backnormalize"), DATA_KEYS)


def usage() -> str:
    rows = "\n".join(f"  {name:<15}{summary}" for name, summary in COMMANDS.items())
    return f"usage: respell COMMAND [ARGS]\n\n{rows}\n\n`respell COMMAND --help` describes a command."


def _run(command: str, arguments: Sequence[str]) -> None:
    if command in COMPLETION:
        importlib.import_module("respell.commands.completion").main(arguments, COMMANDS)
    else:
        importlib.import_module(f"respell.commands.{command}").main(arguments)


def main(argv: Sequence[str] | None = None) -> None:
    command, *arguments = (sys.argv[1:] if argv is None else argv) or ["--help"]
    if command in ("-h", "--help"):
        print(usage())
        return
    if command == "--version":
        print("respell", respell.__version__)
        return
    if command not in (*COMMANDS, *COMPLETION):
        sys.exit(f"respell: unknown command {command!r}; choose from {', '.join(COMMANDS)}")
    if isinstance(sys.stdout, io.TextIOWrapper):  # summaries quote text that a console may not encode
        sys.stdout.reconfigure(errors="backslashreplace")
    # oneDNN keeps an LSTM kernel for each batch shape, 1,024 by default: hundreds of megabytes that save no time.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
    try:
        with options_as(OPTION_FORMS.get(command, KEYWORDS)):
            _run(command, arguments)
    except BrokenPipeError:
        # The reader has gone, as with `| head`; Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (RespellError, OSError) as error:
        if isinstance(error, OSError) and error.filename and not error.filename2:
            sys.exit(f"respell {command}: {error.filename}: {error.strerror}")
        sys.exit(f"respell {command}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
