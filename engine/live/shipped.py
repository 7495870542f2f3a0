"""The recordings that ship with the product, for trying it with no cluster."""

from pathlib import Path

from ..shipped_data import DATA

_FOLDER, _SUFFIX = DATA / "recordings", ".jsonl.gz"


def recording_names() -> list[str]:
    return sorted(path.name.removesuffix(_SUFFIX) for path in _FOLDER.glob(f"*{_SUFFIX}"))


def shipped_recording(name: str) -> Path | None:
    """Whatever files the machine has, so the name may come from a visitor."""
    return _FOLDER / f"{name}{_SUFFIX}" if name in recording_names() else None


def file_or_shipped(path: Path) -> Path:
    """For a command's argument. A file of that name comes first."""
    return path if path.exists() else shipped_recording(str(path)) or path
