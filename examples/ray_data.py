"""Normalize a folder of documents on Ray Data. Files that exist in the output folder count as done.

python examples/ray_data.py letters/ normalized/ [--model NAME] [--workers 2] [--address auto]
"""

import argparse
from pathlib import Path

import respell
from respell.errors import RespellError
from respell.runs.machine import keep_ray_local
from respell.text.documents.parts import Options
from respell.text.documents.planning import gather
from respell.text.documents.rewrite import normalize_documents


class Normalize:
    """Ray makes one in each worker, so the model is loaded once there."""

    def __init__(self, model):
        self.normalizer = respell.load(model)

    def __call__(self, batch):
        normalize_documents(self.normalizer, list(zip(batch["source"], batch["target"], strict=True)))
        return batch


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--model", default="ligurian", help="a ready model, or the full path of a folder")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--address", default="local", help="of a Ray cluster whose nodes share the folders")
    options = parser.parse_args()
    output, local = options.output.resolve(), options.address == "local"
    try:
        names, notes = gather([options.folder.resolve()], output, Options())
    except RespellError as error:
        parser.error(str(error))
    files = [{"source": str(path), "target": str(output / name)} for path, name in names.items()]
    files = [file for file in files if not Path(file["target"]).exists()]
    print(*notes, f"{len(names) - len(files):,} of {len(names):,} files are done already", sep="\n")
    if not files:
        return
    if local and not keep_ray_local():
        parser.error("this version of Ray cannot start without its API server; see requirements.txt")

    import ray

    ray.init(options.address, **{"num_cpus": options.workers, "include_dashboard": False} if local else {})
    done = ray.data.from_items(files, override_num_blocks=8 * options.workers).map_batches(
        Normalize,
        fn_constructor_args=[options.model],
        compute=ray.data.ActorPoolStrategy(size=options.workers),
        batch_size=None,
        num_cpus=1,
    )
    print(f"normalized {len(done.take_all()):,} files")


if __name__ == "__main__":
    main()
