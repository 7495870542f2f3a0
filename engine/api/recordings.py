"""Which recording of a real cluster is open. It is light enough for every page to load."""

from ..live.serving import OpenRecording, served_recording

__all__ = ["OpenRecording", "served_recording"]
