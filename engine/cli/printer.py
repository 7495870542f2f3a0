"""How text, tables and findings are printed for people."""

from collections.abc import Iterable
from functools import partial
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ..analysis.findings import Finding
from .common import printable

new_table = partial(Table, box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True)


class Printer(Console):
    """Prints users' text as plain text: without markup, emoji or control codes."""

    def __init__(self, width_in_a_file: int = 120, text: TextIO | None = None) -> None:
        """With `text` it writes there, without colours, even in a notebook."""
        forced = False if text else None
        super().__init__(
            markup=False, emoji=False, highlight=False, file=text, force_terminal=forced, force_jupyter=forced
        )
        if not self.is_terminal:
            self.width = max(self.width, width_in_a_file)

    def say(self, *lines: str, style: str = "") -> None:
        for line in lines:
            self.print(printable(line), style=style)

    def paragraphs(self, paragraphs: Iterable[str], style: str = "") -> None:
        for paragraph in paragraphs:
            self.say("", paragraph, style=style)

    def heading(self, text: str) -> None:
        self.paragraphs([text], "bold")


def print_findings(out: Printer, title: str, findings: list[Finding]) -> None:
    out.heading(title if findings else f"{title}: none")
    table = Table.grid(Column(justify="right", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for finding in findings:
        table.add_row(finding.moment, Text.assemble((printable(finding.title), "bold"), ". ", printable(finding.text)))
    if findings:
        out.print(table)
