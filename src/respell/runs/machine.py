"""What this machine offers for parallel work."""

import os


def cores() -> int:
    return os.process_cpu_count() or 1


def threads() -> int:
    """As many as `OMP_NUM_THREADS` allows, or else one for each core."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return (int(allowed) if allowed.isdecimal() else 0) or cores()


def keep_ray_local(with_api_server: bool = False) -> bool:
    """Make a Ray instance that this process starts stay on this machine. False if this version of Ray cannot.

    Even with statistics and the dashboard off, its API server asks cloud metadata addresses where it is running.
    Jobs do not need that server, and Ray has no public switch for it.
    """
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on any system, this means loopback only
    try:
        from ray._private import ray_constants
        from ray._private.node import Node
    except ImportError:
        return with_api_server
    ray_constants.ENABLE_RAY_CLUSTER = False  # Ray may have read the variable already
    if with_api_server:
        return True
    if not hasattr(Node, "start_api_server"):
        return False
    Node.start_api_server = lambda *_, **__: None  # type: ignore[method-assign]
    return True
