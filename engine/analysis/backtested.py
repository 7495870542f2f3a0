"""The sentence that says how far a scenario has been checked against a real cluster."""

import math

from ..notation.caching import cached_by_identity
from ..notation.fields import FOR_PEOPLE
from ..notation.phrases import counted, listed, uncapitalised
from ..scenario.editing.unused_labels import without_unused_labels
from ..scenario.model.backtests import POOR_COST, BacktestRecord
from ..scenario.model.fingerprints import fingerprint_of
from ..scenario.model.scenario import DESCRIPTIVE, Scenario

_NONE = "This model has not been backtested against a real cluster."
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))
_LEAST_TELLING_WAIT = 5


@cached_by_identity
def section_fingerprints(scenario: Scenario) -> dict[str, str]:
    """They are stored, so how they are worked out must never change. A link's scenario has the same ones."""
    left_out = {*DESCRIPTIVE, "seed", "duration"}
    plain = without_unused_labels(scenario).model_dump(
        mode="json", exclude=left_out, exclude_defaults=True, context=FOR_PEOPLE
    )
    return {section: fingerprint_of(value) for section, value in plain.items()}


def backtest_sentence(scenario: Scenario) -> str:
    """Plain text to put beside a comparison, a recommendation or a report."""
    if not (record := scenario.backtest):
        return _NONE
    now, fields = section_fingerprints(scenario), Scenario.model_fields.items()
    changed = [field.title or name for name, field in fields if now.get(name) != record.fingerprints.get(name)]
    sentences = [_verdict(record, "An earlier version of this model" if changed else "This model")]
    if record.nodes_were_given and record.node_hours is not None:
        sentences.append("It had no autoscaler, so the nodes and their cost were given, not predicted.")
    if record.observed_wait_p95 is not None and record.observed_wait_p95 < _LEAST_TELLING_WAIT:
        sentences.append("Hardly anything waited, so that says little about a busier cluster.")
    if changed:
        sentences.append(f"Changes made since then, to its {listed(map(uncapitalised, changed))}, are not backtested.")
    return " ".join(sentences)


def _verdict(record: BacktestRecord, model: str) -> str:
    errors = {"cost": record.cost} if record.cost is not None else {}
    if record.cost is None or abs(record.node_hours or 0) > POOR_COST:
        errors |= {"node-hours": record.node_hours} if record.node_hours is not None else {}
    errors |= {"p95 wait": record.wait_p95} if record.wait_p95 is not None else {}
    if record.queue_use is not None and (abs(record.queue_use) > POOR_COST or len(errors) < 2):
        errors["a queue's use"] = record.queue_use
    # Rounded up, so that "within" is true.
    shares = listed(f"{max(math.ceil(round(abs(error) * 100, 6)), 1):,}% on {name}" for name, error in errors.items())
    span = f"{_length(record.duration)} of this cluster"
    if not errors:
        return _NONE
    if record.is_poor:
        return f"{model} reproduced {span} poorly, only within {shares}. Do not rely on its figures."
    return f"{model} reproduced {span} within {shares}."


def _length(seconds: float) -> str:
    """Rounded down, except for the last hundredth."""
    unit, size = next((each for each in _UNITS if seconds * 1.01 >= 2 * each[1]), ("second", 1))
    return counted(min(int(seconds * 1.01 / size), round(seconds / size)), unit)
