"""One visitor's tasks, by name."""

from .hosts import Holder, Host
from .tasks import Task, Work


class Tasks:
    def __init__(self) -> None:
        self._tasks: dict[str, Task] = {}
        self._hosts: dict[str, Host | None] = {}

    def start(self, name: str, work: Work, argument: object, host: Host | None = None) -> Task:
        """It replaces the task of that name, and cancels it. With a host, the work is a question to that."""
        self.drop(name)
        task = self._tasks[name] = host.ask(work, argument) if host else Task(work, argument)
        self._hosts[name] = host
        return task

    def keep(self, name: str, work: Work, argument: object, host: Host | None = None) -> Task:
        """For a page to call each time that it is drawn: it starts again only if what it is given has changed."""
        task = self._tasks.get(name)
        if task and (task.work, task.argument) == (work, argument) and self._hosts.get(name) is host:
            return task
        return self.start(name, work, argument, host)

    def hold(self, name: str, work: Work, argument: object) -> Holder:
        """Like `start`, for work whose worker is to hold what it returns."""
        self.drop(name)
        holder = self._tasks[name] = Holder(work, argument)
        return holder

    def drop(self, name: str) -> None:
        self._hosts.pop(name, None)
        if task := self._tasks.pop(name, None):
            task.cancel()

    def cancel_all(self) -> None:
        for task in list(self._tasks.values()):
            task.cancel()
