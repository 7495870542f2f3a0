"""A web of live objects as bytes, from which this process can make any number of independent copies.

It is pickle with three differences. What never changes is shared, and not copied. Closures and caches are copied too.
And objects are first made empty and filled in later, since asks, nodes and jobs link up in chains far too long for
pickle's recursion.
"""

import copyreg
import gc
import io
import pickle
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import cache, lru_cache
from itertools import count
from operator import attrgetter
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from pydantic import BaseModel

_NEVER_CHANGING = (BaseModel, Enum, CodeType, ModuleType)
_FEW = 500
"""Of a class with more objects, each is read too seldom for `_attributes` to repay its time."""
_Cached = type(cache(len))
_VIEWS: dict[type, Any] = {type({}.keys()): dict.keys, type({}.values()): dict.values, type({}.items()): dict.items}
_new = copyreg.__newobj__  # type: ignore[attr-defined]


@dataclass(frozen=True)
class Saved:
    content: bytes
    shared: list[object]

    @classmethod
    def of(cls, root: object) -> "Saved":
        """Raises `TypeError` for a thing that cannot be copied, such as a generator."""
        file = io.BytesIO()
        saver = _Saver(file)
        saver.dump(root)
        while unfilled := saver.unfilled:
            saver.unfilled = defaultdict(list)
            saver.dump([(objects, _contents(kind, objects)) for kind, objects in unfilled.items()])
        saver.dump(None)
        return cls(file.getvalue(), saver.shared)

    def copy(self) -> Any:
        loader = _Loader(io.BytesIO(self.content), self.shared)
        root = loader.load()
        while batches := loader.load():
            for objects, contents in batches:
                _fill(type(objects[0]), objects, contents)
        return root


class _Saver(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.shared: list[object] = []
        self.unfilled = defaultdict[type, list[Any]](list)
        self._constants = _module_constants(len(sys.modules))

    def reducer_override(self, thing: Any) -> Any:
        kind: Any = type(thing)
        if id(thing) in self._constants:
            return self._share(thing)
        if _slots_of_plain(kind) is not None:
            self.unfilled[kind].append(thing)
            return _new, (kind,)
        if isinstance(thing, _NEVER_CHANGING):
            return self._share(thing)
        return self._reduce_rarer(thing, kind)

    def _share(self, thing: object) -> Any:
        self.shared.append(thing)
        return _shared, (len(self.shared) - 1,)

    def _reduce_rarer(self, thing: Any, kind: Any) -> Any:
        if kind is FunctionType and "<" in thing.__qualname__:
            made_of = thing.__code__, sys.modules[thing.__globals__["__name__"]], thing.__defaults__, thing.__closure__
            return _function, (*made_of, thing.__kwdefaults__)
        if kind is MethodType:
            return _method, (thing.__func__, thing.__self__)
        if kind is CellType:
            self.unfilled[kind].append(thing)
            return _cell, ()
        if kind is _Cached:
            self.unfilled[kind].append(thing)
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        if kind in _VIEWS:
            return _VIEWS[kind], tuple(gc.get_referents(thing))
        if kind is count:
            return count, tuple(map(int, repr(thing).removeprefix("count(").removesuffix(")").split(",")))
        if kind.__name__ == "ndarray" and type(thing.base) is kind:  # A view has to stay one.
            offset = thing.ctypes.data - thing.base.ctypes.data
            return kind, (thing.shape, thing.dtype, thing.base, offset, thing.strides)
        return NotImplemented


class _Loader(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, shared: list[object]) -> None:
        super().__init__(file)
        self._shared = shared

    def find_class(self, module: str, name: str) -> Any:
        return self._shared.__getitem__ if (module, name) == (__name__, "_shared") else super().find_class(module, name)


def _shared(number: int) -> object:
    """It only stands in the bytes, for the loader's look-up."""


@lru_cache(1)
def _module_constants(_modules_loaded: int) -> dict[int, object]:
    """By id. Code may know them by their identity, as it does a sentinel."""
    package = __name__.rsplit(".", 2)[0]
    modules = (module for name, module in list(sys.modules.items()) if name.startswith(f"{package}."))
    values = (value for module in modules if module.__name__ != __name__ for value in list(vars(module).values()))
    return {id(value): value for value in values if not isinstance(value, type)}


@cache
def _slots_of_plain(kind: Any) -> tuple[str, ...] | None:
    """None unless its objects are nothing but their attributes, and can be keys before they have any."""
    in_python = all(each.__flags__ & copyreg._HEAPTYPE for each in kind.__mro__[:-1])  # type: ignore[attr-defined]
    special = ("__new__", "__reduce__", "__reduce_ex__", "__getstate__")
    is_plain = in_python and all(getattr(kind, name) is getattr(object, name) for name in special)
    if is_plain and kind.__hash__ in (None, object.__hash__):
        return tuple(copyreg._slotnames(kind))  # type: ignore[attr-defined]
    return None


def _contents(kind: Any, objects: list[Any]) -> list[Any]:
    """A column for each slot, and then one of the objects' dictionaries if they have any."""
    if kind is CellType:
        return [[each.cell_contents] if each != CellType() else [] for each in objects]
    if kind is _Cached:  # One with a size may forget anything, but any other can be a registry.
        return [{} if each.cache_parameters()["maxsize"] is not None else _entries(each) for each in objects]
    columns = [list(map(attrgetter(name), objects)) for name in _slots_of_plain(kind) or ()]
    read = _attributes if len(objects) <= _FEW else vars
    return [*columns, list(map(read, objects))] if kind.__dictoffset__ else columns


def _attributes(thing: Any) -> dict[str, Any]:
    """`vars(thing)`, if possible without asking for it.

    CPython makes an object's dictionary only once it is asked for, and then reads its attributes more slowly, which
    cost the rest of a run a sixth of its speed. The garbage collector tells whether the likely names were all.
    """
    kind: Any = type(thing)
    found = {name: getattr(thing, name) for name in _likely_names(kind) if hasattr(thing, name)}
    is_all = sorted(map(id, [*found.values(), kind])) == sorted(map(id, gc.get_referents(thing)))
    return found if is_all else vars(thing)


@cache
def _likely_names(kind: Any) -> list[str]:
    """Those that its methods mention, and that it does not have itself."""
    methods = (each for base in kind.__mro__ for each in vars(base).values() if isinstance(each, FunctionType))
    mentioned = dict.fromkeys(name for method in methods for name in method.__code__.co_names)
    return [] if hasattr(kind, "__getattr__") else [name for name in mentioned if not hasattr(kind, name)]


def _fill(kind: Any, objects: list[Any], contents: list[Any]) -> None:
    if kind is CellType:
        for cell, held in zip(objects, contents, strict=True):
            if held:
                cell.cell_contents = held[0]
    elif kind is _Cached:
        for function, entries in zip(objects, contents, strict=True):
            _entries(function).update(entries)
    else:
        for name, column in zip(_slots_of_plain(kind) or (), contents, strict=False):
            for each, value in zip(objects, column, strict=True):
                object.__setattr__(each, name, value)
        for each, attributes in zip(objects, contents[-1] if kind.__dictoffset__ else (), strict=False):
            for name, value in attributes.items():
                object.__setattr__(each, name, value)


def _entries(cached: Any) -> dict[Any, Any]:
    """`functools.cache` shows them only to the garbage collector."""
    (entries,) = (each for each in gc.get_referents(cached) if type(each) is dict and each is not vars(cached))
    return entries


def _function(code: CodeType, module: ModuleType, defaults: Any, closure: Any, by_keyword: Any) -> FunctionType:
    function = FunctionType(code, vars(module), None, defaults, closure)
    function.__kwdefaults__ = by_keyword
    return function


def _method(function: Callable[..., Any], owner: object) -> MethodType:
    return MethodType(function, owner)


def _cell() -> CellType:
    return CellType()


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)
