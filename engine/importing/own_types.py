"""Adding a person's own instance types to a scenario, and changing nothing else in it."""

from collections.abc import Mapping

from ..formats import Found, Importer, Report
from ..formats.file_text import text_of
from ..formats.instance_types import Cloudless
from ..formats.values import refuse_file
from ..machines.instance_type import CLOUD_TITLES
from ..registry import parts
from ..scenario.checks.validation import from_data, to_data
from ..scenario.model.scenario import Scenario
from ..tables.instance_types import read_instance_types
from ..tables.table import table_in


def with_instance_types(scenario: Scenario, files: Mapping[str, bytes]) -> tuple[Scenario, Report]:
    """`files` are tables, by their names. Raises `ScenarioError`."""
    found = Found(scenario)
    for name, content in files.items():
        if (table := table_in(name, text_of(name, content))) is None:
            raise refuse_file(
                name, "This is not a table. Save it as CSV, with a header such as name,cpu,memory_gib,price."
            )
        read_instance_types(table, found)
    settle_clouds(found)
    data = to_data(scenario)
    own = {each["name"]: each for each in data.get("instance_types", ())}
    own |= {name: entry.data for name, entry in found.instance_types.items()}
    return from_data(data | {"instance_types": list(own.values())}), found.report


def settle_clouds(found: Found) -> None:
    """A type that neither its table nor its name puts on a cloud goes to the one that the pools buy from."""
    cloud = next(filter(None, (system.usual_cloud(found) for system in parts(Importer))), "aws")
    for name in found.shared(Cloudless).names:
        if name in found.instance_types:
            found.instance_types[name].data["cloud"] = cloud
            found.report.assumed(f"With no cloud column, some types count as {CLOUD_TITLES[cloud]}'s.", name)
