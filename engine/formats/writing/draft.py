"""A file that is being exported: its documents, which a writer edits, and the scenario that they should match."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import ValidationError

from ...notation.fields import Section
from ...notation.phrases import some_of
from ...registry import Part, parts
from ...scenario.model.admission import Admission
from ...scenario.model.cluster import Autoscaler, Pool
from ...scenario.model.queues import Queue, Scheduler
from ...scenario.model.scenario import Scenario
from ...scenario.model.workload import Job
from ..documents import embedded
from ..found import Data, Entry, Found
from ..importers import Reader
from ..values import Source, Value
from .edited_data import Embedded, put, unshared
from .spelling import taint_parts, taint_text

_Section = TypeVar("_Section", bound=Section)
_KUBERNETES_NAME = re.compile(r"[a-z0-9]([-a-z0-9.]{0,61}[a-z0-9])?")


class Equivalents(Part):
    module = "writing"

    def normalised(self, section: Section) -> Data:
        """Those of the system's settings that have several spellings with one meaning, in one of them."""
        return {}


@dataclass(frozen=True)
class FileSettings:
    """What importing a file gives, before any stand-in."""

    found: Found
    autoscaler: Autoscaler
    scheduler: Scheduler
    pools: dict[str, Pool]
    queues: dict[str, Queue]

    def place_of(self, pool: str) -> Value:
        origin = self.found.pools[pool].origin
        assert origin is not None, "a reader gives every pool its place"
        return origin


@dataclass
class Draft:
    objects: list[Value]
    """The file's documents of this format. Their values are edited in place."""
    reader: Reader
    wanted: Scenario
    """A writer may restate it in the format's terms, and then need not be a valid scenario."""
    is_new: bool
    notes: list[str] = field(default_factory=list)
    writes_everything: bool = True
    """Whether the file also gets what the person did not tune."""
    left_out: list[str] = field(default_factory=list)
    """What a writer held back for that reason."""
    added: list[Data] = field(default_factory=list)
    """New documents, for the end of the file."""

    def add(self, document: Data) -> None:
        self.added.append(document)
        self.objects.append(Value(document, Source("", lambda _: None)))

    def found(self) -> Found:
        """Where a reader can start: nothing has been read, but the scenario's own machines are known."""
        machines = {each.name: Entry(each.model_dump(), None) for each in self.wanted.instance_types}
        return Found(instance_types=machines, known_pools={pool.name for pool in self.wanted.pools})

    def read(self) -> FileSettings:
        """What the file says as it now stands. Raises `ScenarioError`."""
        found = self.found()
        for part in self.objects:
            self.reader.read(part, found)
        return FileSettings(
            found,
            validated(Autoscaler, found.autoscaler) if found.autoscaler else Autoscaler(),
            Scheduler.model_validate(found.scheduler),
            {name: validated(Pool, entry) for name, entry in found.pools.items()},
            {path: validated(Queue, entry) for path, entry in found.queues.items()},
        )

    def tuned(self, now: Section, wanted: Section) -> Data:
        """The wanted value of each field that differs."""
        before = comparable(now)
        return {name: getattr(wanted, name) for name, value in comparable(wanted).items() if value != before[name]}

    @property
    def pools(self) -> list[Pool]:
        return list(self.wanted.pools)

    def restate(self, pools: Iterable[Pool] | None = None, **autoscaler: Any) -> None:
        settings = self.wanted.autoscaler.model_copy(update=autoscaler)
        listed = self.wanted.pools if pools is None else tuple(pools)
        self.wanted = self.wanted.model_copy(update={"pools": listed, "autoscaler": settings})

    def note(self, sentence: str, names: Iterable[str]) -> None:
        """Adds nothing if there are no names."""
        if listed := some_of(names):
            self.notes.append(f"{sentence.removesuffix('.')}: {listed}.")

    def note_kubernetes_names(self, names: Iterable[str]) -> None:
        sentence = "A Kubernetes name has up to 63 lower-case letters, digits, dots and dashes. Rename these"
        self.note(sentence, (name for name in names if not _KUBERNETES_NAME.fullmatch(name)))


def opened_for_editing(document: Value, holder: Value) -> Value:
    """The configuration in `holder`, which from now on is data even where the document has it as text."""
    config = embedded(holder)
    if not isinstance(holder.value, str):
        return config
    data = Embedded(unshared(config.value))
    put(document.value, holder.location[len(document.location) :], data)
    return Value(data, config.source, config.location)


def validated(model: type[_Section], entry: Entry) -> _Section:
    try:
        return model.model_validate(entry.data)
    except ValidationError as error:
        assert entry.origin is not None, "a reader gives every entry its place"
        first = error.errors()[0]
        where = "".join(f"{step}: " for step in first["loc"][:1])
        raise entry.origin.refuse(f"This cannot be imported ({where}{first['msg']}). Correct it first.") from None


def path_of(section: Section) -> str:
    if isinstance(section, Pool):
        return f"pools[{section.name}]"
    if isinstance(section, Job):
        return f"jobs[{section.name}]"
    if isinstance(section, Queue):
        return f"scheduler.queues[{section.path}]"
    if isinstance(section, Admission):
        return "admission"
    return "scheduler" if isinstance(section, Scheduler) else "autoscaler"


def comparable(section: Section) -> Data:
    """Its fields, with one spelling for values that mean the same."""
    values = dict(section)
    if isinstance(section, Pool):
        values["resources"] = {name: amount for name, amount in section.resources.items() if amount}
        values["initial"] = section.initial_nodes
        values["taints"] = sorted(taint_text(*taint_parts(taint)) for taint in section.taints)
    elif isinstance(section, Autoscaler):
        values["interval"] = section.pass_interval
    elif isinstance(section, Queue):
        values["max_applications"] = section.max_applications or None
    elif isinstance(section, Scheduler):
        del values["kind"], values["queues"]
    for system in parts(Equivalents):
        values |= system.normalised(section)
    return values


def renames(present: Sequence[str], wanted: Sequence[str]) -> dict[str, str]:
    """If as many names are new as have gone, the entries count as renamed, so that their other keys are kept."""
    kept = set(present) & set(wanted)
    gone, new = ([name for name in names if name not in kept] for names in (present, wanted))
    return dict(zip(gone, new, strict=True)) if len(gone) == len(new) else {}


def changed_keys(now: Data, wanted: Data) -> Data:
    """`None` for a key that has gone."""
    return {key: wanted.get(key) for key in now | wanted if now.get(key) != wanted.get(key)}
