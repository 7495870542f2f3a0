"""Writes reference.md from the scenario model, so that each default and help text is written once. Run: make docs"""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

import yaml
from pydantic import BaseModel, TypeAdapter
from pydantic.fields import FieldInfo

from engine.notation.fields import FOR_PEOPLE, read_by
from engine.registry import titles_with
from engine.scenario.checks.validation import section_in
from engine.scenario.model.actions import ACTIONS
from engine.scenario.model.scenario import Scenario
from engine.systems.yunikorn.queue_properties import PROPERTIES

PAGE = Path(__file__).with_name("reference.md")


def reference() -> str:
    lines = [
        "# Scenario reference",
        "",
        "Every field of a scenario file; [scenarios.md](scenarios.md) explains the format.",
        'A field with no system under "Read by" is read by all. `make docs` writes this page from the model.',
        *_sections(Scenario, "", "Top level"),
    ]
    for verb, model in ACTIONS.items():
        lines += _sections(model, "actions[].", f"`do: {verb}`")
    lines += ["", "## Queue properties", "", "| Property | Default | Values | Meaning |", "|---|---|---|---|"]
    for name, known in PROPERTIES.items():
        lines.append(f"| `{name}` | {known.default and f'`{known.default}`'} | {known.allowed} | {known.description} |")
    return "\n".join(lines) + "\n"


def _sections(model: type[BaseModel], prefix: str, heading: str, readers: str = "") -> Iterator[str]:
    fields = {name: field for name, field in model.model_fields.items() if field.description}
    summary = (model.__doc__ or "").strip().partition("\n")[0]
    yield from ("", f"## {heading}", "", summary, "", "| Field | Default | Meaning | Read by |", "|---|---|---|---|")
    read = {name: ", ".join(titles_with(read_by(field))) or readers for name, field in fields.items()}
    for name, field in fields.items():
        choices = ", ".join(f"`{choice}`" for choice in _choices(field.annotation))
        meaning = f"{field.description} One of {choices}." if choices else field.description
        yield f"| `{name}` | {_default(field)} | {meaning} | {read[name]} |"
    for name, field in fields.items():
        is_listed_elsewhere = name == "actions" or (name == "jobs" and prefix)
        if not is_listed_elsewhere and (inner := section_in(field.annotation)):
            path = f"{prefix}{name}{'[]' if get_origin(field.annotation) is tuple else ''}"
            yield from _sections(inner, f"{path}.", f"`{path}`", read[name])


def _choices(annotation: object) -> list[str]:
    """The words that a field takes, if it takes nothing else."""
    if get_origin(annotation) is Literal:
        return [
            choice for choice in get_args(annotation) if isinstance(choice, str) and choice not in ("forever", "never")
        ]
    return [choice for inner in get_args(annotation) for choice in _choices(inner)]


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default in (None, "", (), {}) or isinstance(field.default, BaseModel):
        return ""
    value = TypeAdapter(field.rebuild_annotation()).dump_python(field.default, mode="json", context=FOR_PEOPLE)
    return f"`{yaml.safe_dump([value], default_flow_style=True).strip()[1:-1]}`"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
