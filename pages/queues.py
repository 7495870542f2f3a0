"""The Queues page: the scheduler, with its queue tree or its namespaces."""

from engine.api.forms import Feature
from pages.widgets.editors.namespaces_tab import namespaces_tab
from pages.widgets.editors.page import editor_page
from pages.widgets.editors.queues_tab import queues_tab
from pages.widgets.shell import start_page
from pages.widgets.state import current_scenario

_QUEUES = (
    "A {ask} waits in a **queue** until the **scheduler** places it on a node. A queue may use no "
    "more than its **max**. While it is below its **guarantee**, it may **preempt** other queues' {ask}s to get room."
)
_LABELS = (
    "The **scheduler** places each {ask} on a node. This one has no queue limits, so a **queue** only groups jobs."
)
_NAMESPACES = (
    "This **scheduler** has no queues to set up. It tries pending pods in order of **priority**, and a pod that fits "
    "nowhere may **preempt** pods of lower priority. Charts and bills go by **namespace**."
)

start_page("Queues")
by_namespace = current_scenario().goes_by_namespace
editor_page(
    "Queues",
    _NAMESPACES if by_namespace else _QUEUES if current_scenario().has(Feature.QUOTAS) else _LABELS,
    note_paths=("scheduler", r"jobs\[.*\]\.queue$"),
    tabs={"Scheduler and namespaces": namespaces_tab} if by_namespace else {"Queues and scheduler": queues_tab},
)
