"""The Workload page: the jobs that arrive, and the actions taken in mid-run."""

from engine.api.forms import RAY_CLUSTERS, Feature
from pages.widgets.editors.actions_tab import actions_tab
from pages.widgets.editors.budgets_tab import budgets_tab
from pages.widgets.editors.jobs_tab import jobs_tab, tasks_tab
from pages.widgets.editors.page import editor_page
from pages.widgets.editors.stack import JOBS_TAB, TASKS_TAB
from pages.widgets.shell import start_page
from pages.widgets.state import current_scenario

start_page("Workload")
for_pods = {"Budgets and quotas": budgets_tab} if current_scenario().has(Feature.PODS) else {}
for_ray = {TASKS_TAB: tasks_tab} if current_scenario().ray_clusters else {}
jobs = (
    "tasks inside Ray, or of pods in Kubernetes"
    if for_ray
    else "{ask}s, each of which needs some resources on one node"
)
editor_page(
    "Workload",
    f"A **job** is a number of identical {jobs}. "
    "Click a job in the table to edit it. Times are written like 90s, 5m or 1h30m.",
    note_paths=(
        "jobs",
        "actions",
        "disruption_budgets",
        "resource_quotas",
        rf"{RAY_CLUSTERS}\[[^\]]*\]\.(jobs|actions)",
    ),
    tabs={**for_ray, JOBS_TAB: jobs_tab, "Actions": actions_tab, **for_pods},
)
