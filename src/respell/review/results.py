"""The page's routes for what the work has brought: the files, and the next steps."""

import shlex
from typing import Any

from flask import Blueprint, Response, abort, send_file

from respell.errors import require
from respell.variants.clustering.exports import PAIRS
from respell.variants.project import Project
from respell.variants.settings import Settings
from respell.variants.workspace.exporter import ALL
from respell.variants.workspace.results import count_results, result_files


def routes(project: Project) -> Blueprint:
    api, folder = Blueprint("results", __name__, url_prefix="/api"), project.folder

    @api.get("/results")
    def describe() -> dict[str, Any]:
        settings = Settings.load(folder)
        return count_results(project.watcher.snapshot(), settings.queue.cutoff) | {
            "untrained": project.progress().untrained,
            "folder": str(folder),
            "files": result_files(settings.sheets),
            "train": shlex.join(["respell", "train", f"data.train={folder / PAIRS}", "out=normalizer"]),
            "find": shlex.join(["respell", "find", str(folder), "WORD"]),
        }

    @api.get("/results/<name>")
    def download(name: str) -> Response:
        if name not in result_files(Settings.load(folder).sheets):
            abort(404, "no such result")
        problems = project.watcher.exporter.flush()
        problem = problems.get(name, problems.get(ALL, ""))
        require(not problem, problem)
        return send_file(folder / name, as_attachment=True)

    return api
