"""The Workload page: the jobs that arrive, and the actions taken in mid-run."""

from engine.api.forms import Feature
from pages.widgets.editors.actions_tab import actions_tab
from pages.widgets.editors.budgets_tab import budgets_tab
from pages.widgets.editors.jobs_tab import jobs_tab
from pages.widgets.editors.page import editor_page
from pages.widgets.shell import start_page
from pages.widgets.state import current_scenario

start_page("Workload")
for_pods = {"Budgets and quotas": budgets_tab} if current_scenario().has(Feature.PODS) else {}
editor_page(
    "Workload",
    "A **job** is a number of identical {ask}s, each of which needs some resources on one node. "
    "Click a job in the table to edit it. Times are written like 90s, 5m or 1h30m.",
    note_paths=("jobs", "actions", "disruption_budgets", "resource_quotas"),
    tabs={"Jobs": jobs_tab, "Actions": actions_tab, **for_pods},
)
