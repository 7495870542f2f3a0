"""Scalescope's own scenario files, which the other files of an import are merged into."""

from typing import Any

from ..formats import Data, Report, Value
from ..formats.values import FileProblem
from ..notation.errors import ScenarioError
from ..notation.fields import FOR_PEOPLE
from ..scenario.checks.validation import entry_name, from_data, to_data
from ..scenario.model.child_clusters import SECTION
from ..scenario.model.pods import DEFAULT_NAMESPACE
from ..scenario.model.scenario import Scenario

_MAIN_FIELDS = {"format", "pools", "jobs", "autoscaler", "scheduler"}
NAMED_LISTS = ("pools", "jobs", "instance_types", SECTION, "queues")
MOST_PROBLEMS = 5


def recognises(document: dict[Any, Any]) -> bool:
    """One with a misspelt field is still taken, so that the refusal can name the field."""
    own = sum(key in Scenario.model_fields for key in document)
    looks_like_one = own == len(document) or not _MAIN_FIELDS.isdisjoint(document)
    return bool(document) and looks_like_one and 2 * own >= len(document) and "apiVersion" not in document


def read(document: Value, into: Scenario | None, report: Report) -> Scenario:
    file = document.source.file
    try:
        scenario = from_data(document.value)
    except ScenarioError as error:
        raise ScenarioError(
            FileProblem(each.path, each.message, line=document.source.line_of(each.location), file=file)
            for each in error.problems[:MOST_PROBLEMS]
        ) from None
    report.read("A Scalescope scenario was read.", file)
    if into is None:
        return scenario
    report.assumed("Where two scenarios give one setting, or use one name, the later one is used.", file)
    given = scenario.model_dump(mode="json", exclude_unset=True, context=FOR_PEOPLE)  # Even where it gives a default.
    try:
        return from_data(_overlaid(to_data(into), given))
    except ScenarioError as error:
        message = f"This scenario cannot be merged with the one before it: {error.problems[0]} Or open it alone."
        raise document.refuse(message) from None


def _overlaid(below: Data, above: Data) -> Data:
    merged = below | above
    for key in below.keys() & above.keys():
        if key in NAMED_LISTS:
            merged[key] = list({entry_name(entry): entry for entry in (*below[key], *above[key])}.values())
        elif key in ("disruption_budgets", "resource_quotas"):
            entries = (*below[key], *above[key])
            merged[key] = list(
                {(each.get("namespace", DEFAULT_NAMESPACE), each["name"]): each for each in entries}.values()
            )
        elif key in ("actions", "ignored", "imported_labels"):
            merged[key] = below[key] + [entry for entry in above[key] or () if entry not in below[key]]
        elif key in ("autoscaler", "scheduler", "admission", "faults", "stand_ins", "untuned"):
            merged[key] = _overlaid(below[key], above[key])
    return merged
