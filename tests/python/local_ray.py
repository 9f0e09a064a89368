"""A Ray cluster that stays on this machine's loopback, and leaves no process behind."""

import itertools
import os
import signal
import socket
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import ray
from ray._private.node import Node
from ray.cluster_utils import Cluster

import framewell as fw
from program import PATIENCE

# Below those that the system hands out, so that they stay free until Ray takes them.
PORTS = itertools.count(20_000 + os.getpid() % 100 * 100)
SETTINGS = {
    "enable_worker_prestart": False,
    "enable_metrics_collection": False,
    "worker_register_timeout_seconds": PATIENCE,
    "memory_monitor_refresh_ms": 0,
    "task_retry_delay_ms": 0,
    # A dead node refuses at once, and a busy one has a minute to answer.
    "health_check_initial_delay_ms": 0,
    "health_check_period_ms": 100,
    "health_check_timeout_ms": 60_000,
}


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def processes_of(folder):
    """Those that have inherited the cluster's environment."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"RAY_TMPDIR={folder}".encode() in (process / "environ").read_bytes():
                found.append(process.name)
    return found


def start_raylet_patiently(self, *arguments, start=Node.start_raylet, **options):
    """A node waits only 15 s for its agents to name their ports, so they are named beforehand."""
    for unused in "metrics_agent_port", "metrics_export_port", "dashboard_agent_listen_port":
        ray._raylet.persist_port(self.get_session_dir_path(), self.node_id, unused, -1)
    self._ray_params.runtime_env_agent_port = next(filter(is_free, PORTS))
    start(self, *arguments, **options)


def is_free(port):
    with suppress(OSError), socket.create_server(("127.0.0.1", port)):
        return True


@contextmanager
def local_cluster(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, TemporaryDirectory() as folder:
        patch.setenv("RAY_TMPDIR", folder)
        patch.setenv("PYTHONPATH", str(Path(fw.__file__).parents[1]), ":")
        # Where packages have no bytecode, each of Ray's many processes would compile them again.
        if not Path(ray.__cached__).exists():
            patch.setattr(sys, "pycache_prefix", str(tmp_path_factory.mktemp("bytecode")))
            patch.setattr(sys, "dont_write_bytecode", False)
            patch.setenv("PYTHONPYCACHEPREFIX", sys.pycache_prefix)
            patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        # Otherwise renaming a process wipes what /proc shows of its environment.
        patch.setenv("SPT_NOENV", "1")
        # Despite its name, this keeps Ray on loopback on any system.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setattr("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)
        # Even with the dashboard and statistics off, this process asks clouds' metadata servers.
        patch.setattr(Node, "start_api_server", lambda *_, **__: None)
        patch.setattr(Node, "start_raylet", start_raylet_patiently)
        terminate = signal.getsignal(signal.SIGTERM)
        cluster = Cluster(enable_token_auth=False)
        try:
            head = {"include_dashboard": False, "no_monitor": True, "_system_config": SETTINGS}
            cluster.add_node(num_cpus=1, num_gpus=1, **head)
            ray.init(cluster.address)
            assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
            assert processes_of(folder)
            yield cluster
        finally:
            ray.shutdown()
            cluster.shutdown()
            signal.signal(signal.SIGTERM, terminate)
        eventually(lambda: not processes_of(folder))


def kill(cluster, doomed):
    cluster.remove_node(doomed, allow_graceful=False)
    eventually(lambda: doomed.node_id not in [n["NodeID"] for n in ray.nodes() if n["Alive"]])
