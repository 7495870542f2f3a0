"""The settings that kube-scheduler refuses."""

from collections.abc import Iterator

from ...notation.durations import format_duration
from ...notation.errors import LocatedProblem, quote, suggest
from ...scenario.checks.rules import Rules
from ...scenario.model.scenario import Scenario
from .settings import DEFAULT_PROFILE, KubeSchedulerJobSettings, KubeSchedulerSettings


class KubeSchedulerRules(Rules):
    def scheduler_problems(self, scenario: Scenario) -> Iterator[LocatedProblem]:
        settings, names = KubeSchedulerSettings.of(scenario.scheduler), {DEFAULT_PROFILE: None}
        if settings.max_backoff < settings.initial_backoff:
            least = format_duration(settings.initial_backoff)
            yield ("scheduler", "max_backoff"), f"This is below the initial backoff. Use {least} or more."
        for index, profile in enumerate(settings.profiles):
            if profile.name in names:
                message = f"There is already a profile {quote(profile.name)}. Give this one another name."
                yield ("scheduler", "profiles", index, "name"), message
            names[profile.name] = None
        for index, job in enumerate(scenario.jobs):
            if (name := KubeSchedulerJobSettings.of(job).profile) and name not in names:
                message = f"There is no profile {quote(name)}. {suggest(name, names)} Or add it to the scheduler."
                yield ("jobs", index, "profile"), message
