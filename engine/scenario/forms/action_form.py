"""The form of an action, and the kinds of action that a scenario can be given."""

from collections.abc import Mapping

from ...registry import Feature
from ..checks.child_rules import ACTIONS_INSIDE
from ..editing.new_entries import NEW_BUNDLES, action_targets
from ..model.actions import ACTIONS, RequestResources
from ..model.scenario import Scenario
from .blocks import AddButton, Block, Group, Input, RemoveButton, Row, Text
from .form import Form
from .summaries import verb_title

_NEEDS = {
    **dict.fromkeys(("resize", "suspend", "resume"), Feature.PODS),
    "set_queue": Feature.QUEUE_TREE,
    "request_resources": Feature.STANDING_REQUESTS,
    "stop_autoscaler": Feature.AUTOSCALER,
}


def available_actions(scenario: Scenario) -> list[str]:
    """The values of `do` that the chosen systems carry out, and for which the scenario has a job or pool to name."""
    verbs = [verb for verb in ACTIONS if verb not in _NEEDS or scenario.has(_NEEDS[verb])]
    if scenario.has(Feature.NODES_ARE_PODS):
        verbs = [verb for verb in verbs if ACTIONS[verb] in ACTIONS_INSIDE]
    return [verb for verb in verbs if all(action_targets(scenario, verb).values())]


def action_form(form: Form) -> list[Block]:
    action, targets = form.section, action_targets(form.cluster, form.section.do)
    if not any(pool.nodes for pool in form.cluster.pools):
        targets.pop("node", None)
    bundles = _bundles(form) if isinstance(action, RequestResources) else []
    plain = [name for name in form.unplaced(form.usual) if not (form.is_amounts(name) or form.is_list(name))]
    return [
        Text(f"**{verb_title(action.do)}.** {type(action).__doc__}", is_caption=False),
        Row([_input(form, name, targets) for name in plain], 4),
        *form.all_rows(4),
        *bundles,
    ]


def _input(form: Form, name: str, targets: Mapping[str, list[str]]) -> Input:
    """A node that is launched during the run is in no list, so its name can be typed."""
    return form.choice(name, targets[name], open_ended=name == "node") if name in targets else form.input(name)


def _bundles(form: Form) -> list[Block]:
    forms = [form.inner("bundles", index) for index in range(len(form.section.bundles))]
    return [
        Text(form.heading("bundles").help),
        *(
            Group([*each.all_rows(4), RemoveButton("Remove these bundles", each.address)], has_border=True)
            for each in forms
        ),
        AddButton("Add bundles", (*form.address, "bundles"), lambda *_: NEW_BUNDLES),
    ]
