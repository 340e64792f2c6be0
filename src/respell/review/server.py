"""Put together the flows that a folder allows, and listen on loopback."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from flask import Flask, Response, request
from waitress.server import create_server

from respell.errors import RespellError, require
from respell.normalization.locations import is_name, other_names, run_folder
from respell.normalization.unpaired.questions import has_questions
from respell.review import clusters, contradictions, pairs, proofreading, questions, results
from respell.review.guard import MAX_UPLOAD, protect
from respell.review.rounds import Rounds
from respell.review.texts import TextStore
from respell.review.tuning import Tuning
from respell.runs.folder import RECORD, fingerprint
from respell.text.files import exists
from respell.variants import settings
from respell.variants.project import Project

LOOPBACK = "127.0.0.1"


def _texts_file(folder: Path, named: bool) -> Path | None:
    """Where proofread texts go, or None without a model. Never into a model folder, which people pass on."""
    if (folder / "model" / "config.json").is_file():
        return folder / "proofreading.sqlite"
    if not (named or (folder / "config.json").is_file()):
        return None
    in_run = folder.name == "model" and (folder.parent / RECORD).is_file()
    return folder.with_name("proofreading.sqlite" if in_run else f"{folder.name}.proofreading.sqlite")


@contextmanager
def open_app(folder: Path, trust_code: bool = False) -> Iterator[Flask]:
    """The page for a folder. Leaving the block stops any retraining, and writes the result files."""
    name = folder if is_name(folder) else None
    if not (name or (exists(folder) and folder.is_dir())):
        raise RespellError(f"{folder}: no such folder; {other_names(folder)}")
    # The texts of a model without a folder are kept in the current one, under its name.
    folder = Path(re.sub(r"[:/]", "_", name.as_posix()) if name else folder).resolve()
    app = Flask(__name__)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    identity = fingerprint(folder)
    protect(app, identity)
    flows: list[str] = []

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.after_request
    def name_scripts(response: Response) -> Response:
        """Windows takes the type from the registry, where it is often text/plain; browsers refuse such modules."""
        if request.path.endswith(".js") and response.status_code == 200:
            response.mimetype = "text/javascript"
        return response

    @app.get("/api/folder")
    def describe() -> dict[str, Any]:
        return {"name": folder.name, "identity": identity, "flows": flows, "limit": MAX_UPLOAD}

    with ExitStack() as stack:
        if (folder / settings.FILE).is_file():
            project = Project(folder)
            rounds, exporter = Rounds(project), project.watcher.exporter
            exporter.schedule()  # An earlier server may have been killed before it wrote them.
            stack.callback(exporter.flush)
            stack.callback(rounds.retrainer.stop)
            app.register_blueprint(pairs.routes(project, rounds))
            for flow in (clusters, contradictions, results):
                app.register_blueprint(flow.routes(project))
            flows += ["pairs", "clusters", "contradictions", "results"]
        sitting = None
        if (run := run_folder(folder)) and has_questions(run):
            sitting = questions.Sitting(run)
            stack.callback(sitting.close)
            app.register_blueprint(questions.routes(sitting))
            flows.append("questions")
        if path := _texts_file(folder, bool(name)):
            tuning = Tuning(
                name or folder, TextStore(path), trust_code, sitting.normalizer if sitting else None
            )
            stack.callback(tuning.retrainer.stop)
            app.register_blueprint(proofreading.routes(tuning))
            flows += ["proofread", *["sample"] * bool(sitting)]
        require(flows, f"{folder} holds neither a model nor a run of `respell cluster`")
        yield app


def listen(app: Flask, ports: Sequence[int]) -> Any:
    for port in ports:
        try:
            # Up to twice the limit, the app itself refuses an upload, in better words.
            return create_server(app, host=LOOPBACK, port=port, max_request_body_size=2 * MAX_UPLOAD)
        except OSError as error:
            cause = error.strerror
    raise RespellError(f"cannot listen on port {ports[-1]} ({cause}); choose another with --port")
