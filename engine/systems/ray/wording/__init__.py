"""Ray's causes and reasons, put into words."""

from ....analysis.wording.describing import SystemWording
from . import causes, reasons, scheduler


class RayWording(SystemWording):
    describers = (*scheduler.DESCRIBERS, *causes.DESCRIBERS, *reasons.DESCRIBERS)
