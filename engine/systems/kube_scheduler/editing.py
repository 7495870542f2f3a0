"""kube-scheduler's form, and what its model covers."""

from ...scenario.editing.handover import Handover
from ...scenario.editing.system_part import Editing
from ...scenario.forms.blocks import Block, Folded, Text
from ...scenario.forms.form import Form
from ...scenario.forms.system_part import Coverage, Forms
from ...scenario.model.scenario import Scenario
from .settings import DEFAULT_PROFILE, KubeSchedulerSettings, profiles_of

_ASSUMED = Text(
    "Every node that passes the filters is scored, and of equal nodes the first is taken. The real kube-scheduler "
    "takes any of them, and with over 100 nodes it scores only a sample."
)


class KubeSchedulerEditing(Editing):
    names_of = {"profiles": ("profile",)}
    nouns = {"resource_weights.*": "{} weight", "plugin_weights.*": "weight of {}"}

    def value_if_unset(self, scenario: Scenario, fields: tuple[str, ...], entry: str, key: str | None) -> object:
        if fields[0] != "scheduler" or fields[-1] not in ("plugin_weights", "resource_weights"):
            return None
        profile = profiles_of(KubeSchedulerSettings.of(scenario.scheduler)).get(entry or DEFAULT_PROFILE)
        weights = profile and (profile.weights if fields[-1] == "plugin_weights" else profile.weighted_resources)
        return weights.get(key) if weights and key else weights

    def hand_over_queues(self, scenario: Scenario, handover: Handover) -> None:
        handover.packs_nodes = KubeSchedulerSettings.of(scenario.scheduler).scoring_strategy == "MostAllocated"
        handover.carried |= {"scoring_strategy"} if handover.packs_nodes else set()

    def take_over_queues(self, scenario: Scenario, handover: Handover) -> None:
        if handover.packs_nodes and KubeSchedulerSettings.of(scenario.scheduler).scoring_strategy != "MostAllocated":
            handover.settings["scheduler", ""]["scoring_strategy"] = "MostAllocated"
            handover.changes.append(
                "kube-scheduler scores with MostAllocated, so it still fills the fullest node first."
            )


class KubeSchedulerForms(Forms):
    def scheduler_coverage(self, scenario: Scenario) -> Coverage:
        covers = "the queue, filters, scores and preemption of kube-scheduler 1.34, but no volumes or device claims"
        return Coverage(covers, "reference cases that were observed on kube-scheduler")

    def scheduler_form(self, form: Form) -> list[Block]:
        """A setting that the others make idle is shown only while it has a value."""
        settings = KubeSchedulerSettings.of(form.section)
        if settings.defaulting_type != "List" and not settings.default_constraints:
            form.skip("default_constraints")
        has_shape = settings.scoring_strategy == "RequestedToCapacityRatio" or settings.score_shape
        usual = form.rows([*form.usual, *(["score_shape"] if has_shape else [])], 2)
        form.skip("score_shape")
        profiles = Folded(form.rows(["profiles"], 2), "Profiles", is_open=bool(settings.profiles))
        return [*usual, _ASSUMED, Folded(form.rows(form.rare, 2)), profiles]
