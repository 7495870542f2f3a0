"""Shows on standard error that a long search for fixes is under way."""

import sys
from typing import TYPE_CHECKING

from .common import warn

if TYPE_CHECKING:
    from rich.progress import Progress

_SEARCHING = "Searching for fixes. Ctrl+C stops, and keeps what was found."


class SearchBar:
    """A bar on a terminal, and one line anywhere else."""

    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._has_begun = False

    def show(self, share: float) -> None:
        if sys.stderr.isatty():
            self._bar = self._bar or _new_bar()
            self._bar.update(self._bar.task_ids[0], completed=share, refresh=True)
            self._bar.start()  # Only once it is kept, so that the cursor comes back after any Ctrl+C.
        elif not self._has_begun:
            warn(_SEARCHING)
        self._has_begun = True

    def hide(self) -> None:
        """Clears the line for other output, until the next `show`."""
        if self._bar:
            self._bar.stop()
            self._bar = None


def _new_bar() -> "Progress":
    from rich.console import Console  # Rich is slow to load, and most searches are over at once.
    from rich.progress import BarColumn, Progress, TaskProgressColumn

    columns = (BarColumn(12), TaskProgressColumn(), _SEARCHING)
    bar = Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False)
    bar.add_task("", total=1)
    return bar
