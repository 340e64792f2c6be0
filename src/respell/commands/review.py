"""`respell review`: answer questions, label pairs, check clusters and proofread in the browser."""

import argparse
import gc
import logging
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from respell.errors import require
from respell.runs.cells import FORMATS

PORT = 8765


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser(
        "respell review",
        description="Serve a page, on this machine only, to label pairs and check clusters, to answer a model's "
        "questions, or to proofread.",
    )
    main.add_argument(
        "folder",
        type=Path,
        metavar="DIR",
        help="a run folder of `respell cluster` or `respell train`, a model folder, a name from `respell models`, "
        "or hf:OWNER/NAME",
    )
    main.add_argument(
        "--port", type=int, metavar="N", help=f"default: {PORT}, or a free one if that is taken"
    )
    main.add_argument(
        "--sheets",
        action="store_true",
        help="serve no page: learn from the answers in the run's sheets, write the next questions, give the accuracy",
    )
    main.add_argument("--format", choices=FORMATS, help="with --sheets: write them in this format too")
    main.add_argument(
        "--trust-code", action="store_true", help="import the module that a model from outside the zoo names"
    )
    return main


def serve(folder: Path, ports: Sequence[int], trust_code: bool = False) -> None:
    """Serve on the first of the ports that is free, until interrupted. Port 0 stands for any."""
    from respell.review.server import LOOPBACK, listen, open_app

    # A page's files come in a burst, and waitress warns whenever a request has to wait.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with open_app(folder, trust_code) as app:
        server = listen(app, ports)
        gc.freeze()  # Going over all the libraries' objects would double the time of every few answers.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        print(f"Open http://{LOOPBACK}:{server.effective_port}/ to review {folder}", flush=True)
        print("Each answer is saved as you give it. Stop with Ctrl+C.", flush=True)
        server.run()


def learn_from_sheets(folder: Path, suffix: str | None) -> None:
    from respell.normalization.answers.history import History
    from respell.normalization.answers.sheets import Sheets
    from respell.normalization.locations import run_folder
    from respell.normalization.unpaired.question_sheets import write_sheets
    from respell.normalization.unpaired.questions import has_questions
    from respell.normalization.unpaired.retraining import retrain

    run = run_folder(folder) or folder
    require(has_questions(run), f"{folder}: --sheets takes a run folder of `respell train data.corpus=PATH`")
    Sheets(run, History(run)).take_all()
    questions = retrain(run)
    words, sample = write_sheets(questions, suffix)
    print(f"The model holds {len(questions.model.answers):,} answers. The next questions are in {words}")
    print(f"{questions.record()} The sample is in {sample}")


def main(argv: Sequence[str]) -> None:
    arguments = parser().parse_args(argv)
    require(0 <= (arguments.port or 0) <= 65535, f"--port must be from 0 to 65535, not {arguments.port}")
    require(arguments.sheets or not arguments.format, "--format goes with --sheets")
    if arguments.sheets:
        learn_from_sheets(arguments.folder.expanduser(), arguments.format)
    else:
        ports = (PORT, 0) if arguments.port is None else (arguments.port,)
        serve(arguments.folder.expanduser(), ports, arguments.trust_code)
