"""YuniKorn's queue configuration, REST replies and state dump."""

from . import compressed, config, replies
from .state import read_replies

__all__ = ["YUNIKORN", "read_replies"]

YUNIKORN = (config.READER, compressed.READER, replies.READER)
