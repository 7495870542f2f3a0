"""The folder of people's own presets, which are plain scenario files."""

import os
from pathlib import Path

FOLDER_VARIABLE = "SCALESCOPE_PRESETS"
SAVING_VARIABLE = "SCALESCOPE_SAVING"
_SUFFIXES = (".json", ".yml", ".yaml")


def preset_folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or "~/.scalescope/presets").expanduser().absolute()


def saved_presets() -> dict[str, Path]:
    """By name. Symbolic links are passed over, so that a server shows nothing from outside the folder."""
    try:
        files = [path for path in preset_folder().iterdir() if path.is_file() and not path.is_symlink()]
    except OSError:
        return {}
    return {
        path.stem: path
        for path in sorted(files)
        if path.suffix.lower() in _SUFFIXES and not path.name.startswith(".") and path.name.isprintable()
    }
