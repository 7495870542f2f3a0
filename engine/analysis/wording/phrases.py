"""What the wording of every system shares."""

from functools import singledispatch

from ...simulation.causes import Cause


@singledispatch
def because(cause: Cause) -> str:
    """A cause as a clause that follows a colon: "1,497 asks pending, launch limit 5".

    The cause of a `Noted` event stands alone, so it is a whole sentence. Neither ends in a full stop.
    """
    raise NotImplementedError(f"{type(cause).__name__} has no wording")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
