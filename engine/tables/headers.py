"""How headers are compared."""

import re
from functools import lru_cache


@lru_cache(maxsize=4096)
def plain(header: str) -> str:
    """Headers match whatever their case, spaces and underscores."""
    return re.sub(r"[\s_.#-]", "", header.casefold())
