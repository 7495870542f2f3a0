"""What the editors show of a child cluster. The system that runs them answers in the editing of its folder."""

from collections.abc import Sequence
from typing import NamedTuple

from ...registry import Part, child_system
from ..editing.edits import Address
from .blocks import Block
from .form import Form
from .system_part import Coverage


class PodCard(NamedTuple):
    """The head, a worker group or a submitter."""

    title: str
    summary: str
    job: Address
    """Of the job that holds its pods' template."""
    blocks: Sequence[Block]
    group: Address = ()
    """Of the worker group, if it is one."""


class ChildForms(Part):
    """Each `form` is that of a whole entry."""

    module = "editing"

    def coverage(self) -> Coverage:
        raise NotImplementedError

    def sections(self, form: Form) -> dict[str, list[Block]]:
        """The settings of the cluster as a whole, under their headings."""
        raise NotImplementedError

    def pod_card(self, form: Form, job: str) -> PodCard | None:
        """None if the cluster has no such pods as it is set."""
        raise NotImplementedError


def child_forms() -> ChildForms:
    return ChildForms.of(child_system())
