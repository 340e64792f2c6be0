import os
import shutil

from respell.review.texts import TextStore
from respell.review.tuning import Tuning, retrain
from respell.text.pairs import Pair


def test_the_retrained_model_goes_with_its_parents_content(model_run, tmp_path):
    def tuning(run):
        return Tuning(run, TextStore(run / "proofreading.sqlite"))

    for target in ("what", "which"):
        retrain(
            model_run, model_run / "retrained", [Pair("a wch", f"a {target}")], tuning(model_run).store, False
        )
    copy = shutil.copytree(model_run, tmp_path / "copy")
    os.utime(copy / "retrained/model/config.json", (0, 0))
    assert tuning(copy).normalizer().normalize(["a wch"]) == ["a which"]
    config = model_run / "model/config.json"
    config.write_text(config.read_text() + "\n")
    os.utime(config, (0, 0))
    assert not tuning(model_run).retrained()
