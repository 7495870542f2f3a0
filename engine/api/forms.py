"""What the editor pages show: forms as blocks of inputs, tables of entries, notes and the queue tree."""

import re
from collections.abc import Iterable

from ..charts.palette import queue_colours
from ..charts.queue_tree import depth_first, tree_html
from ..notation.errors import Problem
from ..notation.fields import read_by
from ..notation.quantities import parse_typed_quantity
from ..registry import Feature, admissions, autoscalers, schedulers
from ..scenario.checks.node_rules import blind_to_nodes
from ..scenario.checks.notes import notes
from ..scenario.editing.child_entries import child_at, child_editing, cluster_at, copy_of_cluster, copy_of_group
from ..scenario.editing.new_entries import (
    NEW_SLIDER,
    copy_of_job,
    copy_of_node,
    new_action,
    new_entry_in,
    new_instance_type,
    new_job,
    new_pool,
)
from ..scenario.editing.paths import slider_problem
from ..scenario.editing.problem_places import in_words
from ..scenario.editing.system_part import Editing
from ..scenario.forms.action_form import action_form, available_actions
from ..scenario.forms.blocks import (
    AddButton,
    Block,
    Calculator,
    Columns,
    Entries,
    Folded,
    Group,
    Heading,
    Input,
    MachineTable,
    RemoveButton,
    Row,
    Text,
)
from ..scenario.forms.child_forms import PodCard, child_forms
from ..scenario.forms.form import Form
from ..scenario.forms.input_text import read_list
from ..scenario.forms.job_form import job_form
from ..scenario.forms.kubernetes_forms import namespace_limit_form, node_form
from ..scenario.forms.kubernetes_tables import (
    budget_rows,
    namespace_rows,
    node_rows,
    priority_rows,
    quota_rows,
)
from ..scenario.forms.pool_inputs import catalogue_table, machine_picker
from ..scenario.forms.stack import LayerName, stack_layers
from ..scenario.forms.summaries import action_row, job_rows, pool_summary, verb_title
from ..scenario.forms.system_part import Coverage, Forms, QueueLine, queue_forms
from ..scenario.model.child_clusters import SECTION as RAY_CLUSTERS
from ..scenario.model.children import children_of
from ..scenario.model.queues import ROOT, lineage
from ..scenario.model.scenario import USUAL_RESOURCES, Scenario, Slider

__all__ = [
    "NEW_SLIDER",
    "RAY_CLUSTERS",
    "ROOT",
    "AddButton",
    "Block",
    "Calculator",
    "Columns",
    "Coverage",
    "Editing",
    "Entries",
    "Feature",
    "Folded",
    "Form",
    "Forms",
    "Group",
    "Heading",
    "Input",
    "LayerName",
    "MachineTable",
    "PodCard",
    "QueueLine",
    "RemoveButton",
    "Row",
    "Text",
    "action_form",
    "action_row",
    "admission_titles",
    "autoscaler_titles",
    "available_actions",
    "blind_to_nodes",
    "budget_rows",
    "catalogue_table",
    "child_at",
    "child_editing",
    "child_forms",
    "children_of",
    "cluster_at",
    "copy_of_cluster",
    "copy_of_group",
    "copy_of_job",
    "copy_of_node",
    "depth_first",
    "job_form",
    "job_rows",
    "limitable_resources",
    "lineage",
    "machine_picker",
    "namespace_limit_form",
    "namespace_rows",
    "new_action",
    "new_entry_in",
    "new_instance_type",
    "new_job",
    "new_pool",
    "node_form",
    "node_rows",
    "notes_under",
    "pool_summary",
    "priority_rows",
    "queue_colours",
    "queue_forms",
    "quota_rows",
    "read_by",
    "read_slider_values",
    "scheduler_titles",
    "slider_warning",
    "stack_layers",
    "tree_html",
    "verb_title",
]


def notes_under(scenario: Scenario, path_pattern: str) -> list[Problem]:
    """Notes that say the same of several settings, as after a change of autoscaler, are merged into one."""
    places: dict[str, list[str]] = {}
    for note in notes(scenario):
        if re.match(path_pattern, note.path):
            places.setdefault(note.message, []).append(in_words(scenario, note).path)
    return [
        Problem(", ".join(paths), re.sub("^This ", "Each ", message) if paths[1:] else message)
        for message, paths in places.items()
    ]


def admission_titles() -> dict[str, str]:
    return {kind: each.title for kind, each in admissions().items()}


def autoscaler_titles() -> dict[str, str]:
    return {kind: each.title for kind, each in autoscalers().items()}


def scheduler_titles(scenario: Scenario) -> dict[str, str]:
    """By kind. The empty kind is the scheduler that comes with admission or the autoscaler."""
    usual = scenario.model_copy(update={"scheduler": scenario.scheduler.model_copy(update={"kind": None})}).placement
    suited = scenario.admission.policy.title if scenario.has(Feature.ADMISSION) else "the autoscaler"
    return {"": f"To suit {suited}: {usual.title}"} | {kind: each.title for kind, each in schedulers().items()}


def limitable_resources(scenario: Scenario) -> tuple[list[str], str]:
    """The resources that a queue can have limits on, and the one to show first."""
    quotas = scenario.quotas.of_tree(scenario.queue_tree()).values()
    limited = [name for quota in quotas for name in (*quota.assured, *quota.limit)]
    likely = limited or scenario.resource_names()
    first = "gpu" if "gpu" in likely else next(iter(likely), "cpu")
    return list(dict.fromkeys([*USUAL_RESOURCES, *scenario.resource_names()])), first


def slider_warning(scenario: Scenario, slider: Slider) -> str | None:
    try:
        if problem := slider_problem(scenario, slider):
            return problem
        _check_units(slider.path, slider.values)
    except ValueError as error:
        return str(error)
    return None


def read_slider_values(path: str, text: str) -> object:
    """Raises `ValueError`."""
    values = read_list(text)
    _check_units(path, values if isinstance(values, list) else [])
    return values


def _check_units(path: str, values: Iterable[object]) -> None:
    """Memory without a unit would be bytes, which nobody means."""
    for value in values if path.lower().endswith((".memory", "[memory]")) else ():
        parse_typed_quantity(value, "memory")
