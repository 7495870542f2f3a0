"""What the systems' writers are built from."""

from .draft import Draft, FileSettings, changed_keys, renames
from .edited_data import put, unshared
from .formats import DataFormat
from .spelling import quantity

__all__ = ["DataFormat", "Draft", "FileSettings", "changed_keys", "put", "quantity", "renames", "unshared"]
