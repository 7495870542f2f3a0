"""Why something has not happened, as data. Each policy may add reasons of its own; `analysis.wording` words them all.

A reason is a cause whose words are a whole sentence. Like a cause, it speaks in names, seconds, cores and bytes.
Several reasons may share a code, which is what programs go by. Each question has a module of its own.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import ClassVar, NamedTuple

from ..causes import Cause
from ..state import JobState, Node


class Question(StrEnum):
    PENDING = "pending"
    NO_NODE = "no_node"
    NO_PREEMPTION = "no_preemption"
    STILL_UP = "still_up"
    CHOICE = "choice"


class Reason(Cause, frozen=True):
    code: ClassVar[str]


class Told(Reason, frozen=True):
    """A reason that a note of the log words already."""

    note: Cause


class Held(NamedTuple):
    """A reason that holds for so many pending asks of a job. No ask comes twice under one code."""

    job: JobState
    asks: int
    reason: Reason


class Kept(NamedTuple):
    nodes: Sequence[Node]
    reason: Reason
