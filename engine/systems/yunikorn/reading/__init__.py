"""YuniKorn's queue configuration, REST replies and state dump."""

from . import compressed, config, replies
from .access_lists import report_closed_queues
from .cluster_state import read_replies

__all__ = ["YUNIKORN", "read_replies", "report_closed_queues"]

YUNIKORN = (config.READER, compressed.READER, replies.READER)
