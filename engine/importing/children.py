"""Putting the files' child clusters together with those of the open scenario."""

from ..formats import Data, Entry, Found
from ..scenario.imported.stand_ins import made_up_work
from ..scenario.model.child_clusters import SECTION
from ..scenario.model.children import children_of
from ..scenario.model.scenario import Scenario


def take_in_children(found: Found, opened: Scenario, data: Data) -> None:
    """A cluster that the files replace keeps its own work unless they give some, and loses the jobs of its old pods."""
    entries = {each["name"]: each for each in data.pop(SECTION, ())}
    made_up = made_up_work(opened) if entries else set()
    for name, old in entries.items():
        if (new := found.children.get(name)) is None or new.origin is None:
            continue
        found.report.read("The files replace the open scenario's entries of the same name.", name)
        if "jobs" not in new.data and (tasks := [job for job in old.get("jobs", ()) if job["name"] not in made_up]):
            actions = [each for each in old.get("actions", ()) if each.get("job") not in made_up]
            new.data.update(jobs=tasks, actions=actions)
        gone = set(children_of(opened)[name].pods.names()) - found.jobs.keys()
        data["jobs"] = [job for job in data.get("jobs", ()) if job["name"] not in gone]
        found.actions[:] = (each for each in found.actions if each.data.get("job") not in gone)
    found.children = {name: Entry(each, None) for name, each in entries.items()} | found.children
