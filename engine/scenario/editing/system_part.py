"""What editing a scenario needs to know about each system. A system answers in the editing.py of its folder."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

from ...machines.catalogue import InstanceType
from ...notation.errors import Location
from ...registry import Feature, Part
from ..checks.largest_size import placed_by_hand
from ..model.cluster import Pool
from ..model.queues import Queue
from ..model.scenario import Scenario
from .handover import Entries, Handover

Change = tuple[Mapping[str, Any], str]
"""New values for some fields of one section, and a sentence for the user. A pool's sentence follows "Pool NAME"."""

NO_LIMIT = "no limit"
USUAL_MAX = 10
USUAL_MACHINE = {"cpu": 8, "memory": "32Gi"}


class NameUse(NamedTuple):
    """A setting that holds an entry's name, with the text around it."""

    user: str
    address: Location
    before: str = ""
    after: str = ""


class Editing(Part):
    """During a switch, the `scenario` that a method gets has not been validated."""

    module = "editing"

    cloud: ClassVar[str] = ""
    """The only cloud whose machine types the autoscaler can use, if it is tied to one."""
    variants: ClassVar[Mapping[str, Mapping[str, str]]] = {}
    """The autoscaler's settings that choose a variant of it, with a title for each value. Changing one is a switch."""
    mode_setting: ClassVar[str] = ""
    """The one among them that chooses between `auto` and `manual` scaling."""

    pool_name_label: ClassVar[str] = ""
    """A node label whose value is the name of the node's pool."""
    requirement_lists: ClassVar[tuple[str, ...]] = ()
    """A pool's lists of tests on node labels, whose entries have a `key` and `values`."""
    instance_type_settings: ClassVar[Mapping[str, str]] = {}
    """The autoscaler's settings that name an instance type, each with what uses the type, such as the head node."""
    names_of: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """For each of the system's own lists of named entries: the fields of jobs or pools that hold such a name."""

    nouns: ClassVar[Mapping[str, str]] = {}
    """What sentences call a setting whose title would read badly there. The keys are as in setting_words.py."""

    def cloud_of(self, pool: Pool | None) -> str:
        """The cloud whose machine types are offered for the pool. Empty for all."""
        return self.cloud

    def value_if_unset(self, scenario: Scenario, fields: tuple[str, ...], entry: str, key: str | None) -> object:
        """What applies while one of the system's settings is empty. `entry` names its pool, queue or job."""
        return None

    def reads_node_label(self, scenario: Scenario, key: str) -> bool:
        """Whether the label can change what the system does even if no rule names it. Links then keep it."""
        return False

    def uses_of_name(self, scenario: Scenario, address: Location) -> Iterable[NameUse]:
        """For an entry of one of the system's own lists: the uses of its name that `names_of` cannot describe."""
        return ()

    def new_entry(self, scenario: Scenario, address: Location) -> dict[str, Any] | None:
        """For one of the system's own lists, if an entry needs more than a name. Raises `ScenarioError`."""
        return None

    def new_queue_change(self, queue: Queue) -> dict[str, Any]:
        """What a new set_queue action starts by setting."""
        return {"max": queue.max}

    def new_pool(self, scenario: Scenario) -> dict[str, Any]:
        """The machine and size with which a new pool starts."""
        size = {"max": USUAL_MAX} if scenario.has(Feature.AUTOMATIC_SCALING) else {"initial": 1}
        return {"resources": USUAL_MACHINE, **size}

    def settings_unfit_for(self, instance: InstanceType | None) -> tuple[str, ...]:
        """A pool's settings that are cleared when it gets this machine type, or (with `None`) loses its type."""
        return ()

    def adapt_autoscaler(self, scenario: Scenario) -> Iterable[Change]:
        """On a switch to this autoscaler: changes to the settings that it would refuse."""
        return ()

    def adapt_pool(self, scenario: Scenario, pool: Pool, *, is_new: bool) -> Iterable[Change]:
        """On a switch to this autoscaler. A pool that was written for it is not new, and changes only if it must."""
        return max_raised_to(pool, placed_by_hand(scenario, pool))

    def hand_over_pool(self, scenario: Scenario, pool: Pool) -> Iterable[Change]:
        """On a switch away from this autoscaler: changes that keep what it gave the pool."""
        return ()

    def why_machine_type_is_not_enough(self, pool: Pool) -> str:
        """If the pool's nodes differ under this autoscaler from those of its machine type under others: the reason."""
        return ""

    def why_only_one_pool(self, scenario: Scenario) -> str:
        """If the autoscaler, as it is set, takes a single pool: the reason."""
        return ""

    def hand_over_queues(self, scenario: Scenario, handover: Handover) -> None:
        """When admission is switched on or off: state how this system shared out the cluster until then."""

    def take_over_queues(self, scenario: Scenario, handover: Handover) -> None:
        """Then write the settings with which this system does the same. `scenario` is the one before the switch."""

    def reconcile_queues(self, scenario: Scenario, settings: Entries) -> None:
        """On the way back to this system: make what was edited meanwhile agree with what has been restored."""

    def valid_queue_name(self, name: str) -> str:
        """One step of a queue's path, spelt as the scheduler allows."""
        return name


def max_raised_to(pool: Pool, size: int) -> Iterator[Change]:
    if pool.max is not None and pool.max < size:
        sentence = f"had its max raised from {pool.max:,} to {size:,}, because it is set to have that many nodes."
        yield {"max": size}, sentence
