"""How a command tells the dashboard which recording to serve. No visitor can name a path."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from .reader import Source

TO_NETWORK = "--serve-to-network"
_RECORDING = "--recording="


@dataclass(frozen=True)
class OpenRecording:
    name: str
    identity: str
    """Equal for the same path, or for the same content."""
    source: Source = field(compare=False, repr=False)

    @classmethod
    def of(cls, name: str, source: Source) -> "OpenRecording":
        content = b"path " + bytes(source.resolve()) if isinstance(source, Path) else source
        return cls(name, f"{type(source).__name__}-{sha256(content).hexdigest()}", source)


def app_arguments(recording: Path, to_network: bool) -> list[str]:
    """Arguments, since an environment variable could be left over from something else."""
    return [f"{_RECORDING}{recording.resolve()}", *([TO_NETWORK] if to_network else [])]


def served_recording(arguments: Sequence[str], is_private: bool) -> OpenRecording | None:
    """The one that the app's arguments name, if this visitor may see it."""
    path = next((Path(each.removeprefix(_RECORDING)) for each in arguments if each.startswith(_RECORDING)), None)
    return OpenRecording.of(path.name, path) if path and (is_private or TO_NETWORK in arguments) else None
