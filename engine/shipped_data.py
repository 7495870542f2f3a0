"""Where the data that ships with the product is, in a checkout and when installed alike."""

from pathlib import Path

DATA = Path(__file__).resolve().parents[1] / "data"
