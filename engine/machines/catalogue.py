"""The instance catalogue: the types that ship with the product, and those that a scenario adds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Protocol

from ..notation.caching import cached_by_identity
from . import aws, shipped
from .instance_type import InstanceType
from .shipped import accelerator_prices

__all__ = ["Catalogue", "HasInstanceTypes", "InstanceType", "accelerator_prices", "catalogue"]


class HasInstanceTypes(Protocol):
    @property
    def instance_types(self) -> tuple[InstanceType, ...]: ...


class Catalogue(Mapping[str, InstanceType]):
    """The types by name. Looking one up reads no other."""

    def __init__(self, own: Sequence[InstanceType]) -> None:
        self._own = {each.name: _completed(each) for each in own}

    def __getitem__(self, name: str) -> InstanceType:
        if found := self._own.get(name) or shipped.find(name):
            return found
        raise KeyError(name)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self.get(name) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*shipped.names(), *self._own]))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    # A catalogue never changes, so what is worked out from it can be cached under it.
    __hash__ = object.__hash__
    __eq__ = object.__eq__

    def of_cloud(self, cloud: str, is_wanted: Callable[[str], bool] | None = None) -> list[InstanceType]:
        """Built-in types whose name is not wanted are not even read."""
        named = (self[name] for name in dict.fromkeys([*filter(is_wanted, shipped.names(cloud)), *self._own]))
        return [each for each in named if each.cloud == cloud]

    def own(self) -> list[InstanceType]:
        return list(self._own.values())

    def is_own(self, name: str) -> bool:
        return name in self._own

    def is_retired(self, name: str) -> bool:
        return name not in self._own and shipped.is_retired(name)


def catalogue(scenario: HasInstanceTypes) -> Catalogue:
    return _with_own(scenario.instance_types)


_with_own = cached_by_identity(Catalogue)


def _completed(own: InstanceType) -> InstanceType:
    """A type that replaces a built-in one, as a list of prices does, keeps the facts that it does not give."""
    listed = shipped.find(own.name)
    if not listed or listed.cloud != own.cloud:
        return own
    kept = listed.labels
    if own.resources != listed.resources or own.gpu_model not in ("", listed.gpu_model):
        kept = {key: value for key, value in kept.items() if key not in aws.SIZE_LABELS}
    facts = {
        "gpu_model": own.gpu_model or listed.gpu_model,
        "max_pods": own.max_pods or listed.max_pods,
        "devices": listed.devices | own.devices,
        "labels": kept | own.labels,
    }
    return own.model_copy(update=facts)
