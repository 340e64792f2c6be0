"""`respell review`: label pairs, check clusters and proofread in the browser."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from respell.errors import require

PORT = 8765


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser(
        "respell review",
        description="Serve a page, on this machine only, to label pairs and check clusters, or to proofread.",
    )
    main.add_argument(
        "folder",
        type=Path,
        metavar="DIR",
        help="a run folder of `respell cluster` or `respell train`, a model, or `bundled`",
    )
    main.add_argument(
        "--port", type=int, metavar="N", help=f"default: {PORT}, or a free one if that is taken"
    )
    return main


def main(argv: Sequence[str]) -> None:
    arguments = parser().parse_args(argv)
    require(0 <= (arguments.port or 0) <= 65535, f"--port must be from 0 to 65535, not {arguments.port}")

    from respell.review.server import serve

    serve(arguments.folder.expanduser(), (PORT, 0) if arguments.port is None else (arguments.port,))
