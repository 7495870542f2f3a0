"""A real Ray cluster of two nodes on loopback, which talks to no other host."""

import os
import secrets
import tempfile

import pytest

# Ray reads both as it is imported. Without the first it probes a public address to learn its own.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"


@pytest.fixture(scope="module")
def ray_address():
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    # Not pytest's folder, whose path is too long for Ray's sockets.
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_TMPDIR", folder)
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())  # Or Ray would write one to the home folder.
        patch.delenv("PYTHONPATH", raising=False)
        patch.chdir(folder)
        # Even with include_dashboard=False and usage statistics off, the dashboard's process starts, and asks the
        # clouds' metadata addresses where it is.
        patch.setattr(Node, "start_api_server", lambda *_, **__: None)
        cluster = Cluster()
        try:
            for _ in range(2):
                cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1", include_dashboard=False)
            assert "dashboard" not in cluster.head_node.all_processes
            yield cluster.address
        finally:
            cluster.shutdown()
