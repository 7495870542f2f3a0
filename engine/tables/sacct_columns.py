"""The columns that Slurm's sacct prints, and the field that each can give."""

from collections.abc import Sequence

from .headers import plain

SOURCES = {
    "name": ("JobID", "JobIDRaw", "JobName"),
    "arrival": ("Submit", "Eligible"),
    "start": ("Start",),
    "end": ("End",),
    "runtime": ("ElapsedRaw", "Elapsed"),
    "queue": ("Account", "Partition"),
    "cpu": ("AllocCPUS", "NCPUS", "AllocTRES", "ReqCPUS", "ReqTRES"),
    "memory": ("AllocTRES", "ReqMem", "ReqTRES"),
    "gpu": ("AllocTRES", "AllocGRES", "ReqTRES", "ReqGRES"),
    "split": ("NNodes", "AllocNodes", "AllocTRES", "ReqNodes", "ReqTRES"),
}
"""In order of preference: what a job held comes before what it asked for."""

FREE_TEXT = ("jobname", "constraints", "submitline", "comment", "workdir")
"""The columns that can hold a bar, which sacct does not escape."""

_ONLY_IN_SACCT = {
    *("jobidraw", "elapsedraw", "alloccpus", "allocnodes", "alloctres", "allocgres"),
    *("reqcpus", "reqmem", "reqtres", "reqgres"),
}
_OF_JOBS = {name.lower() for field in ("name", "arrival", "start", "end", "runtime") for name in SOURCES[field]}
_BESIDE_A_JOB_ID = {"Elapsed", "NCPUS", "NNodes", "ExitCode"}


def is_sacct(headers: Sequence[str]) -> bool:
    names = set(map(plain, headers))
    # Other systems have a req_mem too, so a header counts as sacct's only in its spelling, unless it is a TRES list.
    has_own = names & {"alloctres", "reqtres"} or _ONLY_IN_SACCT.intersection(map(str.lower, headers))
    if has_own and names & _OF_JOBS:
        return True
    return "JobID" in headers and not _BESIDE_A_JOB_ID.isdisjoint(headers)


def is_list(header: str) -> bool:
    """Whether its cells list several resources, as those of AllocTRES do."""
    return header.lower().endswith(("tres", "gres"))


def sources(field: str, headers: Sequence[str]) -> list[str]:
    """Those of the headers that give the field, the best first."""
    spelt = {plain(header): header for header in headers}
    return [spelt[name.lower()] for name in SOURCES.get(field, ()) if name.lower() in spelt]
