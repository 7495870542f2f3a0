"""The dashboard's long work. Each task runs in a worker process, so it can be cancelled and gives its memory back.

A `Holder` is a task whose worker stays, with what it made, and is asked about it. So a large thing, such as a long run,
never comes into the server's process.
"""

from .hosts import Holder, Host, OnTheSpot
from .tasks import Task, Work, WorkerStopped
from .visitor import Tasks

__all__ = ["Holder", "Host", "OnTheSpot", "Task", "Tasks", "Work", "WorkerStopped"]
