"""Apache YuniKorn v1.8. docs/models/yunikorn.md gives the rules."""

from .scheduler import YuniKorn

__all__ = ["YuniKorn"]
