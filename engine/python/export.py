"""A scenario's settings as the real systems' files."""

from os import PathLike

from ..cli.common import printable
from ..cli.export import export_to, refuse_own_file
from ..exporting import files
from .arguments import FilePath, as_path, wrong_type
from .run import Run
from .scenarios import Source, load_scenario
from .wording import refusals_in_python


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


@refusals_in_python()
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
    if not isinstance(to, str | None):
        raise wrong_type("to", 'the name of a format, such as "yunikorn"', to)
    own = None if original is None else as_path("original", original)
    file = None if output is None else as_path("output", output)
    if file and isinstance(scenario, str | PathLike):
        refuse_own_file(as_path("scenario", scenario), file)
    run = scenario if isinstance(scenario, Run) else None
    return Export(export_to(load_scenario(scenario), to, own, file, everything=everything, force=force, run=run)[1])
