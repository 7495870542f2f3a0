"""Questions to a run that may be held by a worker. Pages get only the answers, which are plain data."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from pkgutil import resolve_name
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast, get_type_hints
from weakref import WeakKeyDictionary

import msgspec
from pydantic import BaseModel

from ..notation.errors import ScenarioError
from ..run import Run
from ..scenario.checks.validation import from_data, to_data
from ..scenario.model.scenario import Scenario
from ..worker import Task, Tasks, WorkerStopped
from .runs import RecordedRun

__all__ = ["Question"]

_Answer = TypeVar("_Answer")
_Arguments = ParamSpec("_Arguments")

_OWN_SCENARIO = "the run's own"
"""Both ends have the run's scenario, which can be large, so these words travel in its place."""
_answers = WeakKeyDictionary[Task, object]()


class Question(Generic[_Answer]):
    """`function(run, *arguments)`, for a top-level function.

    Its arguments and its answer travel as JSON, and are built again from the function's annotations.
    """

    def __init__(
        self,
        recorded: RecordedRun,
        function: Callable[Concatenate[Run, _Arguments], _Answer],
        *arguments: _Arguments.args,
        **_: _Arguments.kwargs,
    ) -> None:
        self.recorded, self._type = recorded, _types(function)[-1]
        name = f"{function.__module__}:{function.__qualname__}"
        self._order = {"function": name, "arguments": _as_data(arguments, recorded.scenario)}

    def answer(self) -> _Answer:
        """Only the caller waits for it. Raises `ScenarioError`."""
        return self._built(self.recorded.host.call(_answer, self._order))

    def keep_asking(self, tasks: Tasks, name: str) -> Task:
        """For a page to call each time that it is drawn. An equal question to the same run is asked only once."""
        return tasks.keep(name, _stream_answer, self._order, self.recorded.host)

    def answer_of(self, done: Task) -> _Answer:
        if done not in _answers:
            _answers[done] = self._built(done.results[0])
        return cast(_Answer, _answers[done])

    @staticmethod
    def refusal_in(task: Task) -> ScenarioError | None:
        """If the function itself refused. A worker that stopped may do better when it is asked again."""
        return None if isinstance(task.error, WorkerStopped) else task.error

    def _built(self, data: object) -> _Answer:
        return cast(_Answer, _from_data(data, self._type, self.recorded.scenario))


def _answer(run: Run, order: Mapping[str, Any]) -> object:
    function = resolve_name(order["function"])
    typed = zip(order["arguments"], _types(function)[1:], strict=False)
    return _as_data(function(run, *(_from_data(data, kind, run.scenario) for data, kind in typed)), run.scenario)


def _stream_answer(run: Run, order: Mapping[str, Any]) -> Iterator[object]:
    yield _answer(run, order)


@cache
def _types(function: Callable[..., object]) -> list[Any]:
    """Of its parameters, and last of what it returns."""
    return list(get_type_hints(function).values())


def _as_data(value: object, own: Scenario) -> Any:
    return msgspec.to_builtins(value, str_keys=True, enc_hook=partial(_unusual_as_data, own))


def _from_data(data: object, kind: Any, own: Scenario) -> Any:
    return msgspec.convert(data, kind, str_keys=True, dec_hook=partial(_model_from_data, own))


def _unusual_as_data(own: Scenario, value: object) -> object:
    match value:
        case Scenario():
            return _OWN_SCENARIO if value is own else to_data(value)
        case BaseModel():
            return value.model_dump(mode="json", exclude_defaults=True)
        case float():  # One of NumPy's.
            return float(value)
    raise NotImplementedError(f"A {type(value).__name__} is not plain data.")


def _model_from_data(own: Scenario, kind: type[BaseModel], data: Any) -> object:
    if kind is Scenario:
        return own if data == _OWN_SCENARIO else from_data(data)
    return kind.model_validate(data)
