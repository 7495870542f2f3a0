"""The pieces that a form is made of. A page draws a list of them from top to bottom.

Every text is plain, and the page escapes it, except for fields named `markdown`. Never put the user's text in those.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ..editing.drafts import Draft, as_typed
from ..editing.edits import Address
from ..model.scenario import Scenario

Apply = Callable[[Draft, Address, Any], Draft]


@dataclass(frozen=True)
class Input:
    address: Address
    label: str
    value: Any
    kind: Literal["text", "lines", "choice", "choices", "toggle"] = "text"
    help: str = ""
    placeholder: str = ""
    options: Mapping[str, str] = field(default_factory=dict)
    """Each choice, with the words that are shown for it."""
    open_ended: bool = False
    """Whether the user may type a choice that is not among the options."""
    read: Callable[[Any], object] = as_typed
    """Turns what was typed into the setting's value, or raises `ValueError` with the remedy."""
    subject: str = ""
    """Whose setting it is. Messages add this to the label: Max nodes *of gpu*."""
    labelled: bool = True
    apply: Apply | None = None
    """For a choice that reads or sets other values. If it is refused, the input goes back to what it was."""

    @property
    def full_label(self) -> str:
        return f"{self.label} of {self.subject}" if self.subject else self.label


class Row(NamedTuple):
    """Inputs side by side. Those that do not fit go on further lines."""

    inputs: Sequence[Input]
    columns: int | Sequence[float] = 1
    """How many there are, or their relative widths."""


class Heading(NamedTuple):
    title: str
    help: str = ""


class Text(NamedTuple):
    markdown: str
    """If it is empty, it only keeps the place."""
    is_caption: bool = True


class MachineTable(NamedTuple):
    """A row for each machine. Sets of resources become columns, and other numbers are prices for an hour."""

    rows: Sequence[Mapping[str, object]]
    rows_in_view: int


class Entries(NamedTuple):
    """A short list of the scenario, with a line of inputs and a Remove button for each entry."""

    address: Address
    lines: Sequence[Sequence[Input]]
    widths: Sequence[float]
    below: Sequence[Sequence["Block"]] = ()
    """For each entry, the settings that do not fit on its line."""


class AddButton(NamedTuple):
    """Adds an entry to a list. With `choices` it is a menu."""

    label: str
    address: Address
    new_entry: Callable[[Scenario, Address, str], Mapping[str, object]]
    """Takes the list's address and the user's choice."""
    choices: Sequence[str] = ()
    help: str = ""


class RemoveButton(NamedTuple):
    label: str
    address: Address


class Advice(NamedTuple):
    markdown: str
    button: str = ""
    values: Mapping[Address, object] = {}
    """What the button sets."""


class Calculator(NamedTuple):
    """Asks for a whole number that is not a setting, and gives advice on it."""

    label: str
    help: str
    start: int
    most: int
    advise: Callable[[Scenario, int], Advice]


class Group(NamedTuple):
    """Blocks that come and go belong in a group, so that the inputs after them keep their place and their focus."""

    blocks: Sequence["Block"]
    has_border: bool = False
    is_horizontal: bool = False


class Columns(NamedTuple):
    columns: Sequence[Sequence["Block"]]
    widths: Sequence[float]
    has_border: bool = False


class Folded(NamedTuple):
    blocks: Sequence["Block"]
    title: str = "More settings"
    is_open: bool = False


Block = Row | Heading | Text | MachineTable | Entries | AddButton | RemoveButton | Calculator | Group | Columns | Folded
