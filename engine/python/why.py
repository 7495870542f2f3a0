"""The answer to `Run.why`."""

from collections.abc import Mapping
from typing import Any

from ..analysis.fixes import Fix
from ..cli.common import printable
from ..cli.why_replies import Choices, Reply, only_subject, run_to
from ..run import Run
from .arguments import Time, plain_data


class Why:
    """It prints as the `why` command does."""

    def __init__(self, reply: Reply | Choices, stop_notice: str | None) -> None:
        self._reply, self._stop_notice = reply, stop_notice
        self.fixes: list[Fix] = list(reply.fixes)
        """Each has a `text`, and in `set` the settings for `with_settings`."""

    def to_data(self) -> dict[str, Any]:
        """What `why --json` prints."""
        return self._reply.to_data()

    def __repr__(self) -> str:
        return self._reply.text() + (f"\n\nNote: {printable(self._stop_notice)}" if self._stop_notice else "")


def ask(run: Run, names: Mapping[str, object], at: Time | None, *, fixes: bool) -> Why:
    kind, name = only_subject(names)
    run, time = run_to(run.scenario, plain_data(at), run)
    reply = Choices(run, time) if kind == "events" else Reply(run, kind, name, time)
    if isinstance(reply, Reply) and fixes:
        list(reply.search())
    return Why(reply, run.stop_notice)
