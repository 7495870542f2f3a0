"""From a file's bytes to its text."""


def decode(content: bytes) -> str | None:
    """UTF-16 if it has that byte order mark, else UTF-8 if it is valid, else Windows-1252. `None` if it is not text."""
    if content.isascii():  # Most files are, and the library takes longer to load than a preset takes to read.
        return None if b"\0" in content else content.decode()
    from charset_normalizer import from_bytes

    # With no sample to judge by, the library takes the first encoding that is valid, however odd the text looks.
    match = from_bytes(
        content, steps=1, chunk_size=0, cp_isolation=["utf_8", "utf_16", "cp1252"], preemptive_behaviour=False
    ).best()
    return None if match is None or "\0" in (text := str(match)) else text
