"""One file of an import."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from uuid import uuid4

from engine.notation.errors import ScenarioError
from engine.tables import FIELDS, Column, Preview, preview


def new_id() -> str:
    return uuid4().hex


@dataclass(frozen=True)
class Dropped:
    name: str
    content: bytes
    table: Preview | None
    columns: Mapping[str, Column]
    """As the pickers show them."""
    needs_columns: bool
    """Whether the person has yet to confirm them."""
    namesake: str = ""
    """The name of an earlier file of the import that had this one's name."""
    is_being_picked: bool = False
    id: str = field(default_factory=new_id)

    @property
    def picks(self) -> dict[str, Column]:
        """An empty picker leaves its field out, even if a column is called after it."""
        return dict.fromkeys(FIELDS, Column("")) | dict(self.columns) if self.table else {}


def dropped(name: str, content: bytes, earlier: list[Dropped]) -> Dropped:
    """A table with the headers of an earlier one gets its columns."""
    try:
        table = preview(name, content)
    except ScenarioError:  # The import meets the same problem, and reports it.
        table = None
    if table is None:
        return Dropped(name, content, None, {}, needs_columns=False)
    for other in reversed(earlier):
        if other.table and other.table.headers == table.headers:
            return Dropped(name, content, table, other.columns, other.needs_columns)
    return Dropped(name, content, table, table.columns, needs_columns=not table.known)
