"""Start the other processes of a distributed run.

Lightning would run the whole command again in each: every job of a sweep, with its locks and its tracking.
These processes join one call of `fit` and end with it.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import torch
from pytorch_lightning.plugins.environments import LightningEnvironment

from respell.errors import RespellError, require
from respell.normalization.normalizer import Normalizer
from respell.normalization.training.settings import Hardware


def started_outside(hardware: Hardware) -> bool:
    """Whether the whole command runs several times: once per machine, or under torchrun."""
    return hardware.num_nodes > 1 or (hardware.devices > 1 and "LOCAL_RANK" in os.environ)


def is_follower(hardware: Hardware) -> bool:
    """Whether another copy of the command holds the run folder."""
    place = LightningEnvironment()
    return started_outside(hardware) and bool(place.node_rank() or place.local_rank())


@contextmanager
def processes(hardware: Hardware, work: Callable[[], object]) -> Iterator[None]:
    """Run `work` in one more process for each further device, while this one runs the block."""
    with ExitStack() as stack:
        if hardware.num_nodes > 1:
            known = {"MASTER_ADDR", "MASTER_PORT"} <= os.environ.keys()
            ranked = "NODE_RANK" in os.environ or "GROUP_RANK" in os.environ
            require(
                known and ranked, "trainer.num_nodes needs MASTER_ADDR, MASTER_PORT and NODE_RANK to be set"
            )
        if hardware.strategy != "auto" or hardware.devices * hardware.num_nodes > 1:
            stack.enter_context(patch.dict(os.environ))
            stack.callback(_leave_group)
            if "LOCAL_RANK" not in os.environ:
                _start(hardware, work, stack)
        yield


def _start(hardware: Hardware, work: Callable[[], object], stack: ExitStack) -> None:
    threads = max(torch.get_num_threads() // hardware.devices, 1)
    stack.callback(torch.set_num_threads, torch.get_num_threads())
    torch.set_num_threads(threads)
    os.environ.update(LOCAL_RANK="0", OMP_NUM_THREADS=str(threads))
    if hardware.num_nodes == 1:
        os.environ.pop("MASTER_PORT", None)  # jobs that run side by side each need a port
        os.environ.update(
            MASTER_ADDR="127.0.0.1", MASTER_PORT=str(LightningEnvironment().main_port), NODE_RANK="0"
        )
        if sys.platform == "linux":
            os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    command = [sys.executable, "-P", "-m", __name__]
    peers = []
    for rank in range(1, hardware.devices):
        peers.append(
            subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | {"LOCAL_RANK": str(rank)})
        )
        stack.enter_context(peers[-1])  # leaving closes its input, which ends it
    for peer in peers:
        assert peer.stdin
        _Pickler(peer.stdin).dump(work)
        peer.stdin.flush()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        """Of a normalizer to fine-tune, the other processes need only the network."""
        return (Normalizer, (value.model,)) if isinstance(value, Normalizer) else NotImplemented


def _leave_group() -> None:
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    task = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        task()
    except RespellError:
        sys.exit(1)  # the first process meets the same error, and reports it
