"""Fixed-width tables with a line of dashes under the header, as sacct prints them by default."""

import re

_RULE = re.compile(r"-+(?: +-+)+ *")
_DASHES = re.compile(r"-+")

Spans = tuple[tuple[int, int], ...]


def spans_under(header: str, rule: str) -> Spans:
    """Where each column starts and ends. Empty unless `rule` underlines the columns of `header`."""
    spans = tuple(run.span() for run in _DASHES.finditer(rule)) if _RULE.fullmatch(rule) else ()
    return spans if len(spans) <= len(header.split()) and not re.search(r"[|\t;,]|: |^\s*#", header) else ()


def header_cells(line: str, spans: Spans) -> list[str]:
    """A header that is pasted often loses the spaces in front of it."""
    return line.split() if len(line.split()) == len(spans) else cells_in(line, spans)


def cells_in(line: str, spans: Spans) -> list[str]:
    if line.isascii():
        return _sliced(line, spans)[0]
    # C programs pad by bytes, and others by characters.
    by_bytes, overflow = _sliced(line.encode().decode("latin-1"), spans)
    by_characters, other_overflow = _sliced(line, spans)
    if other_overflow < overflow:
        return by_characters
    return [cell.encode("latin-1").decode(errors="replace") for cell in by_bytes]


def _sliced(line: str, spans: Spans) -> tuple[list[str], int]:
    """A value that is wider than its column pushes the rest to the right. Also gives how far, in all."""
    cells, shift = [], 0
    for start, end in spans:
        stop = end + shift
        while line[stop : stop + 1] not in ("", " "):
            stop += 1
        cells.append(line[start + shift : stop].strip(" "))
        shift = stop - end
    return cells, shift
