"""Reads a Vertex AI cluster."""

from ....formats import Importer
from ....formats.importers import StandIns
from .persistent_resources import VERTEX


class VertexImporter(Importer):
    readers = (VERTEX,)
    guide = "Ray on Vertex AI", "The cluster's `persistentResource`"


class VertexStandIns(StandIns):
    boot_time = 180.0
