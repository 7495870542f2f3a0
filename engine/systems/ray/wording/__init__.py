"""Ray's causes and reasons, put into words."""

from ....analysis.wording.describing import SystemWording
from . import causes, reasons


class RayWording(SystemWording):
    describers = (*causes.DESCRIBERS, *reasons.DESCRIBERS)
