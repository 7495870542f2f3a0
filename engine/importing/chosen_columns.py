"""Handing the columns that a person names to the tables that have them."""

from ..notation.errors import refuse
from ..tables import Column, preview
from ..tables.headers import plain
from .files import File, import_files


def with_columns(files: list[File], chosen: list[tuple[str, Column]]) -> list[File]:
    """Each column goes to the tables that have its header. If none has, the first table refuses it."""
    tops = {index: preview(file.name, file.content) for index, file in enumerate(files)} if chosen else {}
    headers = {index: set(map(plain, top.headers)) for index, top in tops.items() if top}
    if chosen and not headers:
        import_files(files)  # An empty or broken file has a better message of its own.
        raise refuse("--column", "None of the files is a table. Leave it out.")
    given: dict[int, dict[str, Column]] = {index: {} for index in range(len(files))}
    for field, column in chosen:
        having = [index for index in headers if not column.header or plain(column.header) in headers[index]]
        for index in having or [min(headers)]:
            if given[index].setdefault(field, column) != column:
                raise refuse("--column", f"{field} is given twice for {files[index].name}. Keep one.")
    return [File(file.name, file.content, given[index]) for index, file in enumerate(files)]
