"""The smallest changes of settings that cure an answer, each proved by a run. docs/fixes.md tells how."""

from .remedy import Fix, Remedy, remedies

__all__ = ["Fix", "Remedy", "remedies"]
