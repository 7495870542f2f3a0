"""The player's scripts and styles, for whichever page shows it. They run as they are written, with no build."""

import json
from pathlib import Path


def _read_all(pattern: str) -> dict[str, str]:
    return {path.name: path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob(pattern))}


def player_styles() -> str:
    """Those for a phone come last, since they override the others."""
    sheets = _read_all("*.css")
    return "\n".join(sheets[name] for name in sorted(sheets, key=lambda name: name.startswith("phone")))


def player_script(entry: str) -> str:
    """One module that holds all the others, and whose default export is that of the file `entry`."""
    sources = _read_all("*.js")
    return f"{sources.pop('link.js')}\nexport default (await link({json.dumps(sources)}, '{entry}')).default;\n"
