"""What an exported file does not hold. The file is read back and compared, so that every loss gets a note."""

from collections.abc import Iterable, Iterator
from typing import Any

from ...notation.fields import FOR_PEOPLE, Section
from ...notation.phrases import some_of
from ...scenario.imported.stand_ins import standing
from ...scenario.model.cluster import Pool
from ...scenario.model.queues import Queue
from ...scenario.model.scenario import Scenario
from ...scenario.model.workload import Job
from .draft import comparable, path_of

_MOST_LISTED = 10


def losses(scenario: Scenario, pairs: Iterable[tuple[Section, Section]]) -> list[str]:
    """Each pair is a section of the scenario, and what the file gives for it."""
    made_up = {each.path for each in standing(scenario)}
    missing: dict[str, list[str]] = {}
    altered = []
    for wanted, written in pairs:
        for name in _differing(scenario, wanted, written):
            field, path = type(wanted).model_fields[name], f"{path_of(wanted)}.{name}"
            if path in made_up:
                continue
            if getattr(written, name) == field.default:
                owner = (
                    wanted.name if isinstance(wanted, Pool | Job) else wanted.path if isinstance(wanted, Queue) else ""
                )
                missing.setdefault(field.title or name, []).append(owner)
            else:
                altered.append(f"{path} is {_shown(wanted, name)}, but the file can only give {_shown(written, name)}.")
    if len(altered) > _MOST_LISTED:
        altered[_MOST_LISTED:] = [f"{len(altered) - _MOST_LISTED:,} more values differ from the scenario."]
    if listed := [f"{title} ({some_of(owners)})" if any(owners) else title for title, owners in missing.items()]:
        altered.append(f"The file has no place for these settings: {'; '.join(listed)}.")
    return altered


def _differing(scenario: Scenario, wanted: Section, written: Section) -> Iterator[str]:
    given = comparable(written)
    for name, value in comparable(wanted).items():
        if value != given[name] and scenario.reads(type(wanted).model_fields[name]):
            yield name


def _shown(section: Section, name: str) -> str:
    return _words(comparable(section)[name] if name == "initial" else _spelt(section, name))


def _spelt(section: Section, name: str) -> Any:
    whole = section.model_dump(mode="json", include={name}, context=FOR_PEOPLE)
    return (whole | section.model_dump(mode="json", include={name}, exclude_defaults=True, context=FOR_PEOPLE))[name]


def _words(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_words(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_words, value))}]"
    if value is None or isinstance(value, bool):
        return "empty" if value is None else str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
