"""The settings of kube-scheduler, which follow its KubeSchedulerConfiguration."""

from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field

from ...notation.errors import quote, suggest
from ...notation.fields import Name, Period, Section, Text, Whole, Words, any_case, rare_setting, setting
from ...notation.quantities import resource_name
from ...registry import SystemSettings

DEFAULT_PROFILE = "default-scheduler"

FIT, BALANCE = "NodeResourcesFit", "NodeResourcesBalancedAllocation"
TAINTS, NODE_AFFINITY, SPREAD, POD_AFFINITY = "TaintToleration", "NodeAffinity", "PodTopologySpread", "InterPodAffinity"
DEFAULT_WEIGHTS = {TAINTS: 3, NODE_AFFINITY: 2, FIT: 1, SPREAD: 2, POD_AFFINITY: 2, BALANCE: 1}
USUAL_RESOURCES = ("cpu", "memory")

Strategy = Literal["LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"]
DefaultingType = Literal["System", "List"]
WhenUnsatisfiable = Literal["DoNotSchedule", "ScheduleAnyway"]


def _plugin(name: str) -> str:
    for known in DEFAULT_WEIGHTS:
        if known.lower() == name.strip().lower():
            return known
    raise ValueError(f"{quote(name)} is not a plugin that scores nodes here. {suggest(name, DEFAULT_WEIGHTS)}")


def _resources(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(resource_name, names)))


class DefaultConstraint(Section):
    """A topology spread constraint for pods that have none. It counts the pods of their workload or Service."""

    topology_key: Name = setting("Topology key", "Nodes with the same value of this label form one domain.")
    max_skew: Whole = setting("Max skew", "How many more pods a domain may have than the emptiest.", 1, ge=1, le=10**9)
    when_unsatisfiable: Annotated[WhenUnsatisfiable, any_case(*get_args(WhenUnsatisfiable))] = setting(
        "When unsatisfiable", "With DoNotSchedule the pod waits. ScheduleAnyway is only a preference.", "ScheduleAnyway"
    )


class ProfileSettings(Section):
    """What a profile of kube-scheduler can set."""

    scoring_strategy: Annotated[Strategy, any_case(*get_args(Strategy))] = setting(
        "Scoring strategy",
        "LeastAllocated favours the emptiest node, and MostAllocated the fullest. RequestedToCapacityRatio follows "
        "the score shape.",
        "LeastAllocated",
    )
    resource_weights: dict[Annotated[Text, AfterValidator(resource_name)], Annotated[Whole, Field(ge=1, le=100)]] = (
        setting(
            "Resource weights",
            "The resources that the scoring strategy looks at, each with a weight from 1 to 100. Empty means cpu: 1 "
            "and memory: 1, and no GPUs.",
            {},
        )
    )
    score_shape: dict[Annotated[Whole, Field(ge=0, le=100)], Annotated[Whole, Field(ge=0, le=10)]] = rare_setting(
        "Score shape",
        "For RequestedToCapacityRatio: a score from 0 to 10 for each of some percentages of use, joined by straight "
        "lines. Empty means 0: 0 and 100: 10.",
        {},
    )
    plugin_weights: dict[Annotated[Text, AfterValidator(_plugin)], Annotated[Whole, Field(ge=0, lt=2**31)]] = (
        rare_setting(
            "Plugin weights",
            "The weight of a plugin's score, where 0 switches the score off. Those that are not listed keep theirs: "
            + ", ".join(f"{name} {weight}" for name, weight in DEFAULT_WEIGHTS.items())
            + ".",
            {},
        )
    )
    balanced_resources: Annotated[Words, AfterValidator(_resources)] = rare_setting(
        "Balanced resources",
        f"The resources that {BALANCE} tries to use in equal shares. Empty means cpu and memory.",
        (),
    )
    hard_pod_affinity_weight: Whole = rare_setting(
        "Hard pod affinity weight",
        "What a placed pod's required affinity to the new pod adds to the score of its domain.",
        1,
        ge=0,
        le=100,
    )
    defaulting_type: Annotated[DefaultingType, any_case(*get_args(DefaultingType))] = rare_setting(
        "Default spreading",
        "With System, the pods of a Deployment, StatefulSet or Service that have no spread constraint prefer "
        "different nodes and zones. With List, they get the default constraints, which may be none.",
        "System",
    )
    default_constraints: tuple[DefaultConstraint, ...] = rare_setting(
        "Default constraints", "The spread constraints that those pods get if the default spreading is List.", ()
    )
    preemption: bool = rare_setting(
        "Preemption", "Whether a pod that fits on no node may preempt pods of lower priority.", True
    )

    @property
    def weights(self) -> dict[str, int]:
        return DEFAULT_WEIGHTS | self.plugin_weights

    @property
    def weighted_resources(self) -> dict[str, int]:
        return self.resource_weights or dict.fromkeys(USUAL_RESOURCES, 1)

    @property
    def resources_to_balance(self) -> tuple[str, ...]:
        return self.balanced_resources or USUAL_RESOURCES

    @property
    def shape_points(self) -> list[tuple[int, int]]:
        return sorted(self.score_shape.items()) or [(0, 0), (100, 10)]


class Profile(ProfileSettings):
    """Other settings, for the pods that give this profile's name as their schedulerName."""

    name: Name = setting("Name", "The profile's schedulerName.")


class KubeSchedulerSettings(ProfileSettings, SystemSettings):
    section = "scheduler"

    initial_backoff: Period = rare_setting(
        "Initial backoff",
        "For this long after its first failed try, a pod goes behind all others. Each further failure doubles it.",
        1.0,
    )
    max_backoff: Period = rare_setting("Max backoff", "The longest that a pod's backoff gets.", 10.0)
    profiles: tuple[Profile, ...] = rare_setting(
        "Other profiles", f"Profiles besides {DEFAULT_PROFILE}. All of them share one queue.", ()
    )


class KubeSchedulerJobSettings(SystemSettings):
    section = "job"
    after = "other_scheduler"

    profile: Name | None = rare_setting(
        "Scheduler profile",
        f"The profile that the pods name as their schedulerName. Empty means {DEFAULT_PROFILE}.",
        None,
    )


def profiles_of(settings: KubeSchedulerSettings) -> dict[str, ProfileSettings]:
    """By name, the default one first."""
    return {DEFAULT_PROFILE: settings, **{profile.name: profile for profile in settings.profiles}}


def kubernetes_name(resource: str) -> str:
    return "nvidia.com/gpu" if resource == "gpu" else resource
