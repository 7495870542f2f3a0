"""Amounts of resources in Kubernetes' notation: `500m`, `4Gi`, `0.25`."""

import math
import re
from collections.abc import Mapping
from decimal import Decimal

from .errors import quote
from .limits import MAX_AMOUNT
from .phrases import listed

UNITS_PER_WHOLE = 10_000
"""The simulation counts ten-thousandths, as Ray does."""
LEAST_LIKELY_MEMORY = 2**20
"""Whoever writes fewer bytes than this has most likely left out the unit."""

_BINARY = {f"{letter}i": 1024**power for power, letter in enumerate("KMGTPE", 1)}
_DECIMAL = {letter: 1000**power for power, letter in enumerate("kMGTPE", 1)}
_SUFFIXES: dict[str, Decimal | int] = {"": 1, "m": Decimal("0.001"), "K": 1000, **_BINARY, **_DECIMAL}
_ANY_CASE = {f"{suffix.lower()}{tail}": size for suffix, size in _BINARY.items() for tail in ("", "b")}
_QUANTITY = re.compile(r"\+?((?:\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})(?:[eE][+-]?\d{1,2})?) ?([A-Za-z]{0,3})")
_NAMES = {"cpu": "cpu", "vcore": "cpu", "memory": "memory", "gpu": "gpu", "nvidia.com/gpu": "gpu"}


def resource_name(name: str) -> str:
    """The usual resources go by one name however they are spelt; any other keeps its spelling."""
    return _NAMES.get(name.strip().lower(), name.strip())


def parse_quantity(value: object, resource: str = "") -> float:
    """Cores, bytes or devices. Whole amounts come back as `int`, so that large ones stay exact."""
    amount = _read(value)
    if amount is None or not amount >= 0:
        example = "512Mi, 4Gi or 4G" if resource == "memory" else "2, 0.25 or 500m"
        raise ValueError(f"{quote(value)} is not an amount. Use 0 or more, written like {example}.")
    if amount > MAX_AMOUNT:
        raise ValueError(f"{quote(value)} is too large. Use {MAX_AMOUNT:.0e} or less.")
    if resource == "memory":
        if 0 < amount < 1:
            raise ValueError(f"{quote(value)} is less than one byte. Write mebibytes as Mi and gibibytes as Gi.")
        return math.ceil(amount)
    if amount == int(amount):
        return int(amount)
    if float(amount) < 1 / UNITS_PER_WHOLE:
        raise ValueError(f"{quote(value)} is too small. Use 0, or {1 / UNITS_PER_WHOLE} or more.")
    return float(amount)


def parse_typed_quantity(typed: object, resource: str) -> float:
    """For forms, where nobody means 16 bytes by `16`. In a file a bare number is bytes, as it is for Kubernetes."""
    match = _QUANTITY.fullmatch(str(typed).strip())
    if resource_name(resource) == "memory" and match and match[2] in ("", "m"):
        number, suffix = match.groups()
        if 0 < Decimal(number) * _SUFFIXES[suffix] < LEAST_LIKELY_MEMORY:
            meaning = "means thousandths of a byte" if suffix else "has no unit, so it would mean bytes"
            raise ValueError(
                f"{quote(match[0])} {meaning}. Write {number}Gi for gibibytes or {number}Mi for mebibytes."
            )
    return parse_quantity(typed, resource_name(resource))


def _read(value: object) -> Decimal | float | None:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    if isinstance(value, str) and (match := _QUANTITY.fullmatch(value.strip())):
        number, suffix = match.groups()
        # GB and GiB are not Kubernetes' spelling, but they can mean only one thing.
        size = _ANY_CASE.get(suffix.lower()) or _SUFFIXES.get(suffix) or _DECIMAL.get(suffix.removesuffix("B"))
        return None if size is None else Decimal(number) * size
    return None


def units(amount: float) -> int:
    """Rounded down like Ray's, so that three asks of a third each always fit one whole."""
    return amount * UNITS_PER_WHOLE if isinstance(amount, int) else int(Decimal(repr(amount)) * UNITS_PER_WHOLE)


def whole(count: int) -> float:
    """The inverse of `units`."""
    return count / UNITS_PER_WHOLE if count % UNITS_PER_WHOLE else count // UNITS_PER_WHOLE


def _is_in_bytes(resource: str) -> bool:
    return resource in ("memory", "ephemeral-storage") or resource.startswith("hugepages-")


def format_quantity(amount: float, resource: str = "") -> float | str:
    """The exact spelling for a file: bytes take the largest suffix that divides them."""
    if _is_in_bytes(resource) and amount:
        for suffix, size in sorted((_BINARY | _DECIMAL).items(), key=lambda entry: -entry[1]):
            if amount % size == 0:
                return f"{int(amount // size)}{suffix}"
    return amount


def resource_title(resource: str) -> str:
    return resource.upper() if resource in ("cpu", "gpu") else resource


def describe_number(amount: float, resource: str) -> str:
    """An amount for reading, rounded, without the resource's name: `1,200`, `1.5Gi`."""
    suffix = ""
    if _is_in_bytes(resource):
        suffix = next((name for name, size in reversed(_BINARY.items()) if amount >= size), "")
        amount = round(amount / _BINARY.get(suffix, 1), 1)
    return f"{f'{amount:,.4f}'.rstrip('0').rstrip('.')}{suffix}"


def describe_amount(amount: float, resource: str) -> str:
    """`1 CPU`, `72 GPUs`, `1.5Gi of memory`, `2 TPU`."""
    number = describe_number(amount, resource)
    if resource in ("cpu", "gpu"):
        return f"{number} {resource.upper()}{'' if number == '1' else 's'}"
    if _is_in_bytes(resource):
        return f"{number}{'' if number.endswith('i') else ' bytes'} of {resource}"
    if resource == "pods":
        return f"{number} pod slot{'' if number == '1' else 's'}"
    return f"{number} {resource}"


def describe_resources(resources: Mapping[str, float]) -> str:
    """`4 CPUs, 16Gi of memory and 1 GPU`."""
    amounts = [describe_amount(amount, name) for name, amount in resources.items()]
    return listed(amounts, most=len(amounts)) or "no resources"
