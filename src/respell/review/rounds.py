"""When the pair classifier retrains, and how that went."""

from pathlib import Path

from respell.review.retraining import Retrainer
from respell.variants.project import Project


def _retrain(folder: Path) -> None:
    Project(folder).retrain()


class Rounds:
    def __init__(self, project: Project) -> None:
        self.project, self.retrainer = project, Retrainer()
        self._untrained = 0
        self._training: object = None

    @property
    def error(self) -> str | None:
        """Why the last round failed, until one has succeeded here or in another process."""
        return self.retrainer.error if self._training == self.project.last_training() else None

    def start_if_due(self) -> None:
        """Start when a round's worth of labels is in or the queue is empty; after a failure, wait a round."""
        progress, size = self.project.progress(), self.project.round_size()
        if self.error and progress.untrained < self._untrained + size:
            return
        if progress.untrained >= (size if progress.queued else 1):
            self.start()

    def start(self) -> None:
        if not self.retrainer.running:
            self._untrained, self._training = self.project.progress().untrained, self.project.last_training()
            self.retrainer.start(_retrain, self.project.folder)
