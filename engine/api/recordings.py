"""Which recording of a real cluster is open. It is light enough for every page to load."""

from ..live.reader import is_recording
from ..live.serving import OpenRecording, served_recording
from ..live.shipped import recording_names, shipped_recording

__all__ = ["OpenRecording", "is_recording", "recording_names", "served_recording", "shipped_recording"]
