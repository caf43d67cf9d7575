"""A real Ray cluster of one node that listens on 127.0.0.1 and contacts nothing else."""

import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

# Ray reads these on import. Without the first, it finds its address by a route to 8.8.8.8.
_SETTINGS = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(),
}

# Unlike `ray start`, this does not report that statistics are off. TPU: 0 asks no cloud for any.
_START = """
import sys, ray
info = ray.init(
    "local", num_cpus=int(sys.argv[1]), num_gpus=int(sys.argv[2]), resources={"TPU": 0},
    include_dashboard=False, object_store_memory=200_000_000, log_to_driver=False,
    logging_level="error", _node_ip_address="127.0.0.1", _temp_dir=sys.argv[3],
)
print(info.address_info["gcs_address"], flush=True)
sys.stdin.read()
ray.shutdown()
"""


@contextmanager
def local_ray(n_cpus=2, n_gpus=0):
    """Yield its address and the id of the process that all of its others descend from."""
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, _SETTINGS):
        # Where this file is missing, Ray asks three metadata services which cloud it is in.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        with subprocess.Popen(
            [sys.executable, "-c", _START, str(n_cpus), str(n_gpus), home],
            env=os.environ | {"HOME": home},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as head:
            address = head.stdout.readline().strip()
            assert address.startswith("127.0.0.1:"), address
            yield address, head.pid
