"""Wording that the readers of files and the analysis of runs share."""

from collections.abc import Iterable
from itertools import count


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def verb(count: int, singular: str, plural: str) -> str:
    return singular if count == 1 else plural


def listed(items: Iterable[str], most: int = 4) -> str:
    """`a`, `a and b`, or `a, b, c and 7 more`."""
    names = list(items)
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def some_of(names: Iterable[str], most: int = 4) -> str:
    """The first few, so that a note stays short."""
    listed = list(names)
    if len(listed) <= most + 1:
        return ", ".join(listed)
    return f"{', '.join(listed[:most])} and {len(listed) - most:,} more"


def numbered(stem: str, taken: Iterable[str], first: int = 1) -> str:
    """The first of stem-1, stem-2 and so on that is free."""
    names = set(taken)
    return next(name for number in count(first) if (name := f"{stem}-{number}") not in names)


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the capitals of names alone."""
    return text[:1].upper() + text[1:]


def uncapitalised(title: str) -> str:
    """For the middle of a sentence. A first word with capitals of its own, such as GPU or Ray, keeps them."""
    first = title.partition(" ")[0]
    return title if first == "Ray" or any(map(str.isupper, first[1:])) else title[:1].lower() + title[1:]
