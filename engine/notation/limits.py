"""The sizes past which input is refused. Each is well above what a real cluster needs; docs/limits.md lists them."""

import logging
import os

SCALE_VARIABLE = "SCALESCOPE_LIMIT_SCALE"


def _read_scale() -> float:
    text = os.environ.get(SCALE_VARIABLE) or "1"
    try:
        if 0.001 <= float(text) <= 1000:
            return float(text)
    except ValueError:
        pass
    logging.getLogger(__name__).warning("%s=%r is ignored. Use a number from 0.001 to 1000.", SCALE_VARIABLE, text)
    return 1


_SCALE = _read_scale()
TO_RAISE = f"{SCALE_VARIABLE}={2 * _SCALE:g} in the environment doubles the limit."


def scaled(usual: int) -> int:
    """For a limit on size, which whoever runs Scalescope can raise or lower. Its refusal ends with `TO_RAISE`."""
    return max(round(usual * _SCALE), 1)


MAX_FILE_BYTES = scaled(50 * 2**20)
MAX_YAML_VALUES = scaled(3_000_000)
"""Counted with every alias written out."""
MAX_IMPORT_BYTES = scaled(2**30)
"""For all the files of one import, unpacked."""
MAX_JSON_BYTES = scaled(400 * 2**20)
"""For one of them, without its indentation."""
MAX_TEXT_BYTES = scaled(200 * 2**20)
"""For one that is not JSON. YAML is slower to read than a table, and keeps to `MAX_FILE_BYTES`."""
MAX_UPLOAD_BYTES = scaled(200 * 2**20)
"""The server holds uploads in memory, so only a visitor at its own machine may drop in more, to import."""
MAX_ENTRIES = scaled(200_000)
"""The jobs, pools or queues of one import."""
MAX_ORIGINAL_BYTES = scaled(4 * 2**20)
"""For a file that an export writes into. Kubernetes itself takes no object of more than 1.5 MiB."""
MAX_UNPACKED_BYTES = scaled(2 * 2**20)
"""For what a link unpacks to."""
MAX_SWEEP_RUNS = scaled(20_000)
"""Every row is kept in memory, with a few hundred figures."""
MAX_HELD_RUNS = max(scaled(24), 6)
"""The finished long runs of all visitors, each in a worker. One tab can need six."""
MAX_NODES = scaled(50_000)
MAX_ASKS = scaled(2_000_000)
MAX_POOLS = scaled(2_000)
MAX_INSTANCE_TYPES = scaled(10_000)
"""The rows of one table of instance types."""
MAX_QUEUES = scaled(20_000)
MAX_RECORDING_BYTES = scaled(8 * 2**30)
MAX_OBJECTS = scaled(1_000_000)
"""Those that exist at one moment of a recording, as `MAX_OBJECTS_BYTES` is for."""
MAX_OBJECTS_BYTES = scaled(2**30)
MAX_OBJECT_BYTES = scaled(2 * 2**20)
MAX_CHANGED_BYTES = scaled(32 * 2**10)
"""The mean size of the objects that a recording's entries change. Each is read anew, however small the change."""

# A healthy run logs a few events for each ask. Far more means a loop, such as two queues preempting each other.
BASE_EVENTS = scaled(500_000)
EVENTS_PER_ASK = 10

MAX_YAML_DEPTH = 30
MAX_RESOURCES = 64
MAX_QUEUE_DEPTH = 20
MAX_AMOUNT = 10**19
MAX_SECONDS = 3650 * 86400
