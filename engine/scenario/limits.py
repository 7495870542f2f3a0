"""The sizes past which input is refused. Each is well above what a real cluster needs."""

MAX_FILE_BYTES = 50 * 2**20
MAX_YAML_DEPTH = 30
MAX_YAML_VALUES = 3_000_000
"""Counted with every alias written out."""

MAX_NODES = 50_000
MAX_ASKS = 2_000_000
MAX_RESOURCES = 64
MAX_QUEUE_DEPTH = 20
MAX_AMOUNT = 10**19
MAX_SECONDS = 3650 * 86400

# A healthy run logs a few events for each ask. Far more means a loop, such as two queues preempting each other.
BASE_EVENTS = 500_000
EVENTS_PER_ASK = 10
