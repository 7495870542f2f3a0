"""The building blocks of the scenario model: its base class, its value types and its fields' titles and help."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    PositiveFloat,
    SerializationInfo,
    model_validator,
)
from pydantic.fields import FieldInfo

from .durations import format_duration, parse_duration
from .errors import LocatedProblem, quote, raise_any
from .quantities import format_quantity, parse_quantity, resource_name

FOR_PEOPLE = {"for_people": True}
"""The serialisation context that spells 300 seconds `5m` and bytes `4Gi`."""


class Section(BaseModel):
    """A part of a scenario. It is immutable, and a field left empty takes its default."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _drop_empty_fields(cls, data: object) -> object:
        if isinstance(data, dict) and None in data.values():
            return {key: value for key, value in data.items() if value is not None or key not in cls.model_fields}
        return data


def setting(
    title: str, description: str, default: Any = ..., *, only: tuple[str, ...] = (), rare: bool = False, **bounds: Any
) -> Any:
    """A field with the words that explain it.

    A run reads it only if the scenario has one of the features, systems or variants in `only`.
    """
    extra: dict[str, Any] = {"only": list(only), "rare": rare}
    return Field(default, title=title, description=description, json_schema_extra=extra, **bounds)


rare_setting = partial(setting, rare=True)
"""A field that the forms fold away."""


def read_by(field: FieldInfo) -> list[str]:
    """The field's own `only` list. Empty if every system reads the field."""
    only: list[str] = _extra(field).get("only", [])
    return only


def is_rare(field: FieldInfo) -> bool:
    return bool(_extra(field).get("rare"))


def _extra(field: FieldInfo) -> Mapping[str, Any]:
    return field.json_schema_extra if isinstance(field.json_schema_extra, dict) else {}


def _spelt(spell: Callable[[Any], object]) -> PlainSerializer:
    """Write a value with `spell` for people, and as it is for programs."""

    def serialise(value: object, info: SerializationInfo) -> object:
        return spell(value) if info.context == FOR_PEOPLE else value

    return PlainSerializer(serialise)


def _no_bool(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError(f"{quote(value)} is not a number. Use digits.")
    return value


def _name(value: object) -> str:
    name = str(value).strip() if isinstance(value, str | int | float) and not isinstance(value, bool) else ""
    if not (0 < len(name) <= 253 and name.isprintable()) or "[" in name or "]" in name:
        raise ValueError(f"{quote(value)} is not a name. Use 1 to 253 characters on one line, without [ or ].")
    return name


def _period(value: object) -> float:
    if seconds := parse_duration(value):
        return seconds
    raise ValueError(f"{quote(value)} is too short. Use 1ms or more.")


def _resources(value: object) -> dict[str, float]:
    if not isinstance(value, dict):
        raise ValueError(f"{quote(value)} is not a set of resources. Write it like {{cpu: 4, memory: 16Gi, gpu: 1}}.")
    amounts: dict[str, float] = {}
    problems: list[LocatedProblem] = []
    for key, amount in value.items():
        try:
            name = resource_name(_name(key))
            if name in amounts:
                raise ValueError(f"{name} is given twice. Keep one.")
            amounts[name] = parse_quantity(amount, name)
        except ValueError as error:
            problems.append(((str(key),), str(error)))
    raise_any(problems)
    return amounts


def _text(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else value


def _listed(value: object) -> object:
    if isinstance(value, str | int | float):
        return [word.strip() for word in str(_text(value)).split(",") if word.strip()]
    return value


def any_case(*choices: str) -> BeforeValidator:
    """For choices whose own spelling mixes capitals and small letters."""
    spellings = {choice.lower(): choice for choice in choices}
    return BeforeValidator(lambda value: spellings.get(str(value).strip().lower(), value))


Lower = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Upper = BeforeValidator(lambda value: value.strip().upper() if isinstance(value, str) else value)
Whole = Annotated[int, BeforeValidator(_no_bool)]
Number = Annotated[float, BeforeValidator(_no_bool)]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_no_bool)]
Price = Annotated[float, Field(ge=0, le=10**9), BeforeValidator(_no_bool)]
Priority = Annotated[int, Field(ge=-(2**31), le=2**31 - 1), BeforeValidator(_no_bool)]
Text = Annotated[str, BeforeValidator(_text)]
Listed = BeforeValidator(_listed)
"""A list may also be written in one line, with commas between its entries."""
Words = Annotated[tuple[Text, ...], Listed]
Name = Annotated[str, PlainValidator(_name, json_schema_input_type=str)]
QueuePath = Annotated[Name, Lower]
SpeltDuration = _spelt(lambda value: value if isinstance(value, str | bool) else format_duration(value))
Duration = Annotated[float, PlainValidator(parse_duration, json_schema_input_type=str | float), SpeltDuration]
Period = Annotated[float, PlainValidator(_period, json_schema_input_type=str | PositiveFloat), SpeltDuration]
"""A duration above zero."""
Resources = Annotated[
    dict[str, float],
    PlainValidator(_resources, json_schema_input_type=dict[str, str | float]),
    _spelt(lambda resources: {name: format_quantity(amount, name) for name, amount in resources.items()}),
]


def duration_or(word: str, meaning: str) -> PlainValidator:
    """For a field that takes a duration, or one word such as `forever`."""

    def read(value: object) -> float | str:
        if isinstance(value, str) and value.strip().lower() == word:
            return word
        try:
            return parse_duration(value)
        except ValueError as error:
            raise ValueError(f"{error} {meaning}, write {word}.") from None

    return PlainValidator(read, json_schema_input_type=str | float)
