"""Point Hydra at respell's configs, in a program that may be a Hydra app itself."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from hydra import initialize_config_dir
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.core.plugins import Plugins
from hydra.core.utils import JobRuntime
from hydra.version import VersionBase
from omegaconf import OmegaConf

_PACKAGE = Path(__file__).resolve().parents[2]
# A wheel holds conf/ inside the package; a checkout holds it at the top.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"
_STATE = {GlobalHydra: "hydra", HydraConfig: "cfg", VersionBase: "version_base", ConfigStore: "repo"}


def _in_data_folder(name: str) -> str:
    from respell.normalization.data.download import data_home

    return str(data_home() / name)


OmegaConf.register_new_resolver("respell.data", _in_data_folder, replace=True)
OmegaConf.register_new_resolver("respell.sample", lambda name: str(_PACKAGE / "samples" / name), replace=True)


def search_path(config_dir: str | Path | None) -> str:
    """The override that adds a user's folder, and the groups at the top of conf/ for a config below it."""
    folders = (f"file://{Path(folder).absolute()}" for folder in (config_dir, CONF) if folder)
    return (
        f"hydra.searchpath=[{','.join(QuotedString(each, Quote.single).with_quotes() for each in folders)}]"
    )


@contextmanager
def own_hydra(folder: Path) -> Iterator[None]:
    """Inside the block, `compose` reads this folder. Afterwards the caller's Hydra is as it was."""
    Plugins.instance()  # they fill the store as they load
    with ExitStack() as stack:
        for singleton, name in _STATE.items():
            stack.callback(setattr, singleton(), name, getattr(singleton(), name))
        GlobalHydra.instance().clear()
        # Hydra would merge a stored config into our file of the same name, such as `train`.
        ConfigStore.instance().repo = {"hydra": ConfigStore.instance().repo["hydra"]}
        initialize_config_dir(str(folder), JobRuntime().get("name"), version_base="1.3")
        yield
