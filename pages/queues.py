"""The Queues page: admission and the scheduler, with their queue tree or the namespaces."""

from engine.api.forms import Feature, queue_forms
from pages.widgets.editors.admission_tabs import admission_tabs
from pages.widgets.editors.namespaces_tab import namespaces_tab
from pages.widgets.editors.page import editor_page
from pages.widgets.editors.queues_tab import queues_tab
from pages.widgets.shell import start_page
from pages.widgets.state import current_scenario

_LABELS = (
    "The **scheduler** places each {ask} on a node. This one has no queue limits, so a **queue** only groups jobs."
)
_NAMESPACES = (
    "This **scheduler** has no queues to set up. It tries pending pods in order of **priority**, and a pod that fits "
    "nowhere may **preempt** pods of lower priority. Charts and bills go by **namespace**."
)

start_page("Queues")
scenario = current_scenario()
introduction = queue_forms(scenario).queue_introduction if scenario.has(Feature.QUEUE_TREE) else _LABELS
tabs = admission_tabs(scenario) if scenario.has(Feature.ADMISSION) else {"Queues and scheduler": queues_tab}
if scenario.goes_by_namespace:
    introduction, tabs = _NAMESPACES, {"Scheduler and namespaces": namespaces_tab}
editor_page(
    "Queues",
    introduction,
    note_paths=("scheduler", "admission", r"jobs\[.*\]\.queue$"),
    tabs=tabs,
    switches=("scheduler", "admission"),
)
