"""What the wording of every system shares."""

from functools import singledispatch
from importlib import import_module

from ...simulation.causes import Cause


@singledispatch
def because(cause: Cause) -> str:
    """A cause as a clause that follows a colon: "1,497 asks pending, launch limit 5".

    The cause of a `Noted` event stands alone, so it is a whole sentence. Neither ends in a full stop.
    """
    # Loaded on first need, because it loads every policy and most commands word nothing.
    import_module(".systems", __package__)
    if (words := because.dispatch(type(cause))) is because.dispatch(object):
        raise NotImplementedError(f"{type(cause).__name__} has no wording")
    return words(cause)
