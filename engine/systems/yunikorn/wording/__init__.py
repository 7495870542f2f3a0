"""YuniKorn's causes and reasons, put into words."""

from ....analysis.wording.describing import SystemWording
from . import causes, reasons


class YuniKornWording(SystemWording):
    describers = (*causes.DESCRIBERS, *reasons.DESCRIBERS)
    what_bugs_need = causes.WHAT_BUGS_NEED
