"""An export format. A system that has one subclasses `DataFormat` or `CodeFormat` in its `writing` module."""

from collections.abc import Iterable

from ...registry import Part
from ...scenario.model.scenario import Scenario
from ..found import Data
from ..importers import Reader
from ..values import Value
from .draft import Draft, FileSettings
from .untuned import Untuned


class Format(Part):
    module = "writing"

    key = ""
    """The value of `--to`. Empty for a system that has no format."""
    title: str
    file_name: str
    language = "yaml"
    scheduler = autoscaler = admission = ""
    """The kind of the one system whose settings the file holds. None of them, if it holds the jobs."""
    sections: tuple[str, ...] = ()
    """The scenario's sections that it holds, if they do not follow from the above."""

    @property
    def takes_original(self) -> bool:
        return isinstance(self, DataFormat)

    def suits(self, scenario: Scenario) -> bool:
        is_placed = scenario.scheduler_kind == self.scheduler
        return is_placed or scenario.autoscaler.kind == self.autoscaler or scenario.admission.kind == self.admission

    def alternatives(self) -> tuple["Format", ...]:
        """The system's further formats."""
        return ()

    def for_scenario(self, scenario: Scenario) -> "Format":
        """What writes this format for that scenario, where a system can play several parts in one."""
        return self

    def prepared(self, scenario: Scenario) -> Scenario:
        """The scenario as this format sees it, before anything is written."""
        return scenario


class CodeFormat(Format):
    """A script, which is only ever written anew."""

    def write(self, scenario: Scenario) -> tuple[str, list[str]]:
        """The code, and notes on it."""
        raise NotImplementedError

    def without_settings(self, code: str) -> str:
        """The code without the values that come from a scenario, which shows whether anybody has edited it."""
        raise NotImplementedError


class DataFormat(Format):
    """YAML or JSON, which can also be tuned inside the person's own file."""

    reader: Reader
    implied_pools: tuple[str, ...] = ()
    """Pools that the reader may or may not give for the same file, so that losing one loses nothing."""

    def for_new_file(self, scenario: Scenario) -> Scenario:
        """The scenario with whatever a new file has to spell out."""
        return scenario

    def blank(self, scenario: Scenario) -> list[Data]:
        """The documents to start from when there is no original."""
        raise NotImplementedError

    def tune(self, draft: Draft) -> None:
        """Changes whatever in the draft's documents reads differently from the scenario, and nothing else."""
        raise NotImplementedError

    def objections(self, draft: Draft, file: FileSettings) -> Iterable[str]:
        """What else is wrong with the file as it stands, beyond the refusals that its reader reports."""
        return ()

    def why_unchanged(self, scenario: Scenario, objects: list[Value]) -> str:
        """If the scenario holds none of this original's settings, although it was imported: the reason."""
        return ""

    def without_untuned(self, untuned: Untuned) -> Scenario:
        return untuned.reset_cluster()
