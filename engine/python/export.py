"""A scenario's settings as the real systems' files."""

from pathlib import Path

from ..cli.common import printable
from ..cli.export import export_to
from ..exporting import files
from .scenarios import FilePath, Source, load_scenario


class Export:
    """It prints as the file's text, followed by its changes and notes as comments."""

    def __init__(self, result: files.Export) -> None:
        self.text = result.text
        self.changes = result.changes
        """Each value that was changed in the original."""
        left_out = [f"{result.left_out_sentence} Pass everything=True to write them."] if result.left_out else []
        self.notes = [*left_out, *result.notes]
        """What the format cannot hold, and what is left to fill in."""

    def __repr__(self) -> str:
        remarks = [*(f"Changed: {each}" for each in self.changes), *(f"Note: {each}" for each in self.notes)]
        return "\n".join([self.text, *(f"# {printable(each)}" for each in remarks)])


def export(
    scenario: Source,
    to: str | None = None,
    *,
    original: FilePath | None = None,
    output: FilePath | None = None,
    everything: bool = False,
    force: bool = False,
) -> Export:
    """A scenario's settings for the real system, in the format `to`: by default the original's, or one that suits it.

    With an `original`, only the tuned values change in it. With an `output`, the result is written there too, unless
    that would lose the file's content and `force` is not given. Raises `ScenarioError`.
    """
    source, target = (None if each is None else Path(each) for each in (original, output))
    return Export(export_to(load_scenario(scenario), to, source, target, everything=everything, force=force)[1])
