"""A person's own instance types and prices, from a table."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from pydantic import ValidationError

from ..formats import Data, Entry, Found, Value
from ..formats.instance_types import Cloudless
from ..formats.values import Source, refuse_file
from ..machines import shipped
from ..machines.aws import INSTANCE_TYPE
from ..machines.catalogue import Catalogue, InstanceType, catalogue
from ..machines.instance_type import ARCH, GI, MI
from ..machines.labels import type_labels
from ..notation.errors import ScenarioError, quote
from ..notation.fields import FOR_PEOPLE
from ..notation.limits import MAX_INSTANCE_TYPES, TO_RAISE
from ..notation.phrases import counted
from ..scenario.model.scenario import Scenario
from .numbers import Numbers
from .table import Row, Table
from .type_columns import HOURS, MEMORY_UNITS, type_columns, words_of

_NOTHING = {"", "-", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "none", "null", "unavailable"}
_CURRENCY = re.compile(r"(?i)us\$|[$€£¥]|\b(?:usd|eur|gbp|chf|jpy)\b")
_FOREIGN = re.compile(r"(?i)[€£¥]|(?<![a-z])(?:eur|gbp|chf|jpy)(?![a-z])")
_PER_HOUR = {"h", "hr", "hour", "hourly", "per"}
_COUNTED = re.compile(r"(?i)v?cpus?\b|cores?\b|gpus?\b|pods?\b")
_CLOUDS = {
    **dict.fromkeys(("aws", "amazon", "ec2", "eks"), "aws"),
    **dict.fromkeys(("gcp", "google", "googlecloud", "gce", "gke"), "gcp"),
    **dict.fromkeys(("azure", "microsoft", "aks"), "azure"),
}
_NAMES = {
    "aws": re.compile(r"[a-z]+-?\d[a-z0-9-]*\.[a-z0-9-]+"),
    "gcp": re.compile(r"(?:[a-z]+\d[a-z]?|custom)-(?:[a-z]+-)?\d.*"),
    "azure": re.compile(r"standard_.+"),
}
_ARCHITECTURES = {"x86_64": "amd64", "x86": "amd64", "x64": "amd64", "aarch64": "arm64", "arm": "arm64"}
_MOST_GIB_PER_CORE = 128
"""No machine has more, and none has as few MiB, so the size of bare numbers tells their unit."""


def read_instance_types(table: Table, found: Found) -> None:
    sheet, known = _Sheet(table, found), catalogue(found.opened or Scenario())
    first_rows: dict[str, tuple[Row, InstanceType]] = {}
    for row in sheet.rows:
        if (instance := sheet.instance(row, known)) is None:
            continue
        earlier, its_type = first_rows.setdefault(instance.name, (row, instance))
        if its_type != instance:
            message = f"{quote(instance.name)} is on line {earlier.line} too, with other values."
            raise sheet.refuse(row, "name", f"{message} Keep one row for it, such as that of your region.")
    changed = [(row, each) for row, each in first_rows.values() if not _says_the_same(each, known)]
    for row, instance in changed:
        data = _without_known_facts(instance).model_dump(mode="json", exclude_defaults=True, context=FOR_PEOPLE)
        found.instance_types[instance.name] = Entry(data, sheet.origin(row))
    report, replaced = found.report, sum(each.name in known for _, each in changed)
    report.read(
        f"{table.file} lists {counted(len(first_rows), 'instance type')}: {len(changed) - replaced:,} new, "
        f"{replaced:,} changed and {len(first_rows) - len(changed):,} as in the catalogue."
    )
    for header in sheet.columns.unread(table.header.cells):
        if header.lower().startswith("allocatable"):
            report.skipped("Allocatable CPU and memory are worked out from a type's size and its node class.")
        else:
            report.skipped(f"Some columns of {table.file} were not read.", header)


def _says_the_same(instance: InstanceType, known: Catalogue) -> bool:
    if (listed := known.get(instance.name)) is None:
        return False
    given = Catalogue([instance])[instance.name]
    plain: Data = {"labels": {}, "spot_price_per_hour": None}
    has_one_spot_price = given.spot_price_per_hour in (None, listed.spot_price_per_hour)
    is_alike = given.model_copy(update=plain).model_dump() == listed.model_copy(update=plain).model_dump()
    return is_alike and has_one_spot_price and type_labels(given) == type_labels(listed)


def _without_known_facts(instance: InstanceType) -> InstanceType:
    """What the catalogue or the name gives anyway would only make the scenario and its links longer."""
    listed = shipped.find(instance.name)
    bare: Data = {"labels": {}}
    if listed and listed.cloud == instance.cloud:
        bare |= {"max_pods": None} if instance.max_pods == listed.max_pods else {}
        bare |= {"devices": {}} if instance.devices == listed.devices else {}
    implied = type_labels(Catalogue([instance.model_copy(update=bare)])[instance.name])
    labels = {key: value for key, value in instance.labels.items() if implied.get(key) != value}
    return instance.model_copy(update=bare | {"labels": labels})


class _Sheet:
    def __init__(self, table: Table, found: Found) -> None:
        self._table, self._found, self._report = table, found, found.report
        self.columns = type_columns(table)
        self.rows = list(islice(table.rows(found.report), MAX_INSTANCE_TYPES + 1))
        if len(self.rows) > MAX_INSTANCE_TYPES:
            message = f"The table has over {MAX_INSTANCE_TYPES:,} rows. Keep those of one region. {TO_RAISE}"
            raise refuse_file(table.file, message, self.rows[-1].line)
        if not self.rows:
            raise refuse_file(table.file, "The table has a header but no rows. Check its source.", table.header.line)
        figures = ("price", "spot_price", "memory", "cpu")
        cells = (_CURRENCY.sub("", self._text(row, name)).strip() for name in figures for row in self.rows)
        self._numbers = Numbers.of(cells, table.separator)

    def origin(self, row: Row) -> Value:
        return Value(None, Source(self._table.file, lambda _: row.line))

    def refuse(self, row: Row, column: str | int, message: str) -> ScenarioError:
        at = self.columns.fields.get(column) if isinstance(column, str) else column
        return refuse_file(self._table.file, message, row.line, "" if at is None else self._table.header.cells[at])

    def instance(self, row: Row, known: Catalogue) -> InstanceType | None:
        """A type that the catalogue has needs only its price."""
        if not (spelt := self._text(row, "name")):
            raise self.refuse(
                row, "name", "This row has no name. Fill it in, or remove it. Units belong in the header."
            )
        if self._text(row, "cloud").lower().endswith("-accelerator"):
            self._report.skipped("Rows for GPUs that are attached to a machine are left out.", spelt)
            return None
        listed = known.get(spelt.lower())
        price, spot = self._price(row, "price"), self._price(row, "spot_price")
        if price is None and (spot is None or listed is None):
            self._report.skipped("Instance types that have no price are left out.", spelt)
            return None
        data: Data = {
            "name": spelt,
            "resources": self._size(row, listed),
            "price_per_hour": listed.price_per_hour if price is None and listed else price,
            "spot_price_per_hour": spot,
            "cloud": (cloud := self._cloud(row, spelt.lower(), listed)),
            "gpu_model": self._text(row, "gpu_model").upper(),
            "max_pods": self._count(row, "max_pods") or None,
            "devices": {name: count for name, at in self.columns.devices.items() if (count := self._count(row, at))},
            "labels": dict(self._labels(row)),
        }
        if spelt != spelt.lower() and cloud not in ("aws", "gcp"):
            data["labels"][INSTANCE_TYPE] = spelt
        try:
            return InstanceType.model_validate(data)
        except ValidationError as error:
            first = error.errors()[0]
            problem = first["msg"].removeprefix("Value error, ").removesuffix(".")
            raise self.origin(row).refuse(f"{first['loc'][0]}: {problem}.") from None

    def _size(self, row: Row, listed: InstanceType | None) -> dict[str, float]:
        size = dict(listed.resources) if listed else {}
        for name in ("cpu", "gpu"):
            if (count := self._count(row, name)) is not None:
                size[name] = count
        if (memory := self._memory(row, size.get("cpu", 0))) is not None:
            size["memory"] = memory
        for name in (name for name in ("cpu", "memory") if not size.get(name)):
            message = f"The catalogue has no {quote(self._text(row, 'name'))}, so it needs its {name}."
            raise self.refuse(row, name, f"{message} Give it in the columns cpu and memory_gib, or correct the name.")
        return {name: amount for name, amount in size.items() if amount}

    def _cloud(self, row: Row, name: str, listed: InstanceType | None) -> str:
        if given := re.sub(r"\W", "", self._text(row, "cloud").lower()):
            return next((cloud for word, cloud in _CLOUDS.items() if given.startswith(word)), "other")
        if cloud := listed.cloud if listed else next((key for key, form in _NAMES.items() if form.fullmatch(name)), ""):
            return cloud
        self._found.shared(Cloudless).names.append(name)
        return "other"

    def _labels(self, row: Row) -> Iterator[tuple[str, str]]:
        """A spreadsheet may have put true in capitals, and separators into numbers."""
        for key, at in self.columns.labels.items():
            if text := self._text(row, at):
                if key == ARCH:
                    text = _ARCHITECTURES.get(text.lower(), text.lower())
                elif key.startswith("karpenter.") and re.fullmatch(r"[\d.,'\s]+", text):
                    text = f"{self._count(row, at) or 0:.0f}"
                yield key, text.lower() if text.lower() in ("true", "false") else text

    def _text(self, row: Row, column: str | int) -> str:
        at = self.columns.fields.get(column) if isinstance(column, str) else column
        cell = "" if at is None else unicodedata.normalize("NFKC", row.cells[at]).strip()
        cell = cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell
        return "" if cell.lower() in _NOTHING else cell

    def _number(self, row: Row, column: str | int, text: str, example: str) -> tuple[Decimal, str]:
        try:
            read = self._numbers.read(text)
        except ValueError as error:
            raise self.refuse(row, column, str(error)) from None
        if read is None or read[0] < 0:
            raise self._not_a(row, column, example)
        return read

    def _not_a(self, row: Row, column: str | int, example: str) -> ScenarioError:
        return self.refuse(row, column, f"{quote(self._text(row, column))} cannot be read. Write it like {example}.")

    def _count(self, row: Row, column: str | int) -> float | None:
        if not (text := self._text(row, column)):
            return None
        number, unit = self._number(row, column, text, "4")
        if unit not in ("", "m") and not _COUNTED.match(unit):
            raise self._not_a(row, column, "4")
        count = float(number / 1000 if unit == "m" else number)
        return count if count % 1 else int(count)

    def _memory(self, row: Row, cores: float) -> int | None:
        if not (text := self._text(row, "memory")):
            return None
        number, word = self._number(row, "memory", text, "16 GiB")
        if word and word.lower() not in MEMORY_UNITS:
            raise self._not_a(row, "memory", "16 GiB")
        if not (unit := MEMORY_UNITS.get(word.lower()) or self.columns.memory_unit):
            per_core = float(number) / (cores or 1)
            unit, name = (
                (GI, "GiB") if per_core <= _MOST_GIB_PER_CORE else (MI, "MiB") if per_core < MI else (1, "bytes")
            )
            self._report.assumed(f"Memory in {self._table.file} has no unit, and by its size it is in {name}.")
        return round(number * unit)

    def _price(self, row: Row, column: str) -> float | None:
        if not (text := self._text(row, column)):
            return None
        header = self._table.header.cells[self.columns.fields[column]]
        number, unit = self._number(row, column, _CURRENCY.sub("", text).strip(), "0.096")
        if not _PER_HOUR.union(HOURS).issuperset(words := words_of(unit)) or (unit and not words):
            raise self._not_a(row, column, "0.096")
        if _FOREIGN.search(f"{text} {header}"):
            self._report.ignored("Prices in another currency are not converted, and are shown as dollars.")
        if (hours := next((HOURS[word] for word in (*words, *words_of(header)) if word in HOURS), 1)) > 1:
            self._report.assumed(f"Prices for a longer period are divided by its {hours:,} hours.")
        return round(float(number / hours), 9)
