"""Why something has not happened, as data. These are the reasons that systems share, and each may add its own.

A reason is a cause whose words are a whole sentence. Like a cause, it holds names, seconds, cores and bytes.
Several reasons may share a code, which is what the JSON output gives. Each question has a module of its own.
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
    STOPPED = "stopped"
    CHOICE = "choice"


class Reason(Cause, frozen=True):
    code: ClassVar[str]


class FromNote(Reason, frozen=True):
    """A reason that has the same words as a note in the event log."""

    note: Cause


class JobReason(NamedTuple):
    """A reason that applies to some of a job's pending asks. No ask is counted twice under one code."""

    job: JobState
    asks: int
    reason: Reason


class NodeReason(NamedTuple):
    """A reason that keeps some nodes up."""

    nodes: Sequence[Node]
    reason: Reason
