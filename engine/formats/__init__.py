"""What the readers and writers of other systems' files are built from. It knows no system."""

from .documents import embedded
from .found import Data, Entry, Found, Node
from .importers import Importer, Reader
from .report import Refusals, Report
from .values import Value

__all__ = ["Data", "Entry", "Found", "Importer", "Node", "Reader", "Refusals", "Report", "Value", "embedded"]
