"""A baseline run, and the runs that are compared with it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...notation.phrases import counted, listed
from ...scenario.editing.set_aside import translation_gaps
from ...scenario.imported.caveats import caveats
from ...scenario.imported.stand_ins import stand_in_sentence
from ...scenario.model.actions import Cancel
from ...scenario.model.children import children_of
from ...scenario.model.figures import FIGURES, Figure, figures_for
from ...scenario.model.groups import Groups
from ...scenario.model.queues import ROOT
from ...scenario.model.scenario import Scenario
from ...scenario.model.workload import WORK_FIELDS
from ..backtested import backtest_sentence
from ..splits import Splits
from ..sweeps.unread_settings import decides
from .result import Result
from .settings import Setting, differing_settings, setting_labels, spell_setting

LETTERS = "ABCD"
MOST_RUNS = len(LETTERS)

_MOST_CHANGES_IN_A_NAME = 2
_LONGEST_NAME = 100


@dataclass(frozen=True, eq=False)
class Entry:
    """One of the runs in a comparison."""

    letter: str
    name: str
    result: Result
    other_work: bool
    """Whether its workload differs from the baseline's."""

    @property
    def scenario(self) -> Scenario:
        return self.result.scenario

    @property
    def figures(self) -> dict[str, Any]:
        return self.result.figures

    @property
    def label(self) -> str:
        return f"{self.letter}: {self.name}"

    @cached_property
    def stand_ins(self) -> str:
        return stand_in_sentence(self.scenario)


def work_noun(scenarios: Sequence[Scenario]) -> str:
    """What the figures count as work: pod or task, or ask where there are both. Ray's own pods are not work."""
    nouns = set()
    for scenario in scenarios:
        busy = [child for child in children_of(scenario).values() if child.scenario.jobs]
        nouns |= {child.scenario.placement.ask_noun for child in busy}
        if not busy or len(scenario.jobs) > sum(len(child.templates) for child in busy):
            nouns.add(scenario.placement.ask_noun)
    return nouns.pop() if len(nouns) == 1 else "ask"


def on_one_workload(scenarios: Sequence[Scenario]) -> list[Scenario]:
    """Gives the first scenario's seed to those that share a job with it, so that the job's random draws are equal."""
    seed, jobs = scenarios[0].seed, {job.name for job in scenarios[0].jobs}
    return [
        each.model_copy(update={"seed": seed}) if each.seed != seed and jobs & {job.name for job in each.jobs} else each
        for each in scenarios
    ]


class Comparison:
    """The first run is the baseline. A single run can be a comparison too, in which nothing differs."""

    def __init__(self, results: Sequence[Result], names: Sequence[str] = (), seeds: Sequence[int] = ()) -> None:
        """A run with no name is named after what differs. `seeds` are those from before `on_one_workload`."""
        scenarios = self._scenarios = [result.scenario for result in results]
        self.settings = differing_settings(scenarios)
        given, work = dict(enumerate(names)), list(map(_work, scenarios)) if results[1:] else [None]
        self.entries = [
            Entry(LETTERS[at], given.get(at) or self._name(at), result, work[at] != work[0])
            for at, result in enumerate(results)
        ]
        self.baseline, *self.others = self.entries
        self._reseeded = [
            entry for entry, seed in zip(self.entries, seeds, strict=False) if entry.scenario.seed != seed
        ]
        self.resources = tuple(dict.fromkeys(name for scenario in scenarios for name in scenario.resource_names()))

    @property
    def splits(self) -> list[Splits]:
        return [entry.result.splits for entry in self.entries]

    @cached_property
    def labels(self) -> dict[str, str]:
        return setting_labels(self._scenarios)

    @cached_property
    def ask_noun(self) -> str:
        """Pod or task, unless the runs differ in that."""
        noun, *others = {scenario.placement.ask_noun for scenario in self._scenarios}
        return "ask" if others else noun

    @cached_property
    def work_noun(self) -> str:
        return work_noun(self._scenarios)

    @cached_property
    def assured_noun(self) -> str:
        """Guarantee or nominal quota, or both if the runs differ in that."""
        return " or ".join(sorted({each.quotas.assured_noun for each in self._scenarios}))

    @property
    def has_layers(self) -> bool:
        return any(entry.result.has_layers for entry in self.entries)

    def worded(self, figure: Figure) -> Figure:
        """With the systems' own words in its title."""
        return figure.worded_for(self.work_noun, self.assured_noun)

    def _name(self, at: int) -> str:
        scenarios = self._scenarios
        if not at:
            return "Baseline" if scenarios[1:] else scenarios[0].name
        changes = [each for each in self.settings if each.values[at] != each.values[0]]
        if not changes:
            return "The same settings"
        if scenarios[at].admission.kind != scenarios[0].admission.kind and scenarios[at].name == scenarios[0].name:
            first = [each.admission.kind for each in scenarios].index(scenarios[at].admission.kind)
            more = sum(each.values[at] != each.values[first] for each in self.settings)
            tuned = f", with {counted(more, 'setting')} changed from {LETTERS[first]}" if more else ""
            return f"Under {(scenarios[at].queue_owner or scenarios[at].placement).title}{tuned}"
        text = "; ".join(self._change(each, at) for each in changes[:_MOST_CHANGES_IN_A_NAME])
        if len(changes) <= _MOST_CHANGES_IN_A_NAME and len(text) <= _LONGEST_NAME:
            return text
        if scenarios[at].name != scenarios[0].name:
            return scenarios[at].name
        switches = (each for each in changes if each.path.startswith("autoscaler.") and decides(each.path, None))
        kinds = [self._change(each, at) for each in switches]
        return f"{kinds[0]}, and {len(changes) - 1:,} more" if kinds else f"{counted(len(changes), 'setting')} changed"

    def _change(self, setting: Setting, at: int) -> str:
        label, before, after = self.labels.get(setting.path, setting.path), setting.values[0], setting.values[at]
        if isinstance(before or after, dict) and None in (before, after):
            return f"{'With' if before is None else 'Without'} {label}"
        return f"{label} {spell_setting(before)} \u2192 {spell_setting(after)}"

    def does_less(self, entry: Entry, queue: str | None = None) -> bool:
        """Whether it leaves more asks undone than the baseline, or was given less to do."""
        mine, theirs = entry.figures, self.baseline.figures
        if queue:
            mine, theirs = mine["queues"].get(queue), theirs["queues"].get(queue)
        if not (mine and theirs):
            return bool(theirs)
        if mine["undone"] > theirs["undone"] or (entry.result.stopped_early and mine is not theirs):
            return True
        if not entry.other_work and entry.scenario.duration == self.baseline.scenario.duration:
            return False
        kept = _hours_kept(mine)
        return any(kept.get(name, 0) < hours * 0.999 for name, hours in _hours_kept(theirs).items())

    def notes(self) -> list[str]:
        """What to know before trusting a difference. What the imports made up or ignored is in `caveats`."""
        return [*self._on_work(), *self._on_fairness(), *self._on_translation()]

    def caveats(self) -> list[str]:
        """Each caveat once, with the letters of the runs that it concerns, unless it concerns them all."""
        return self._each_once(lambda entry: (*caveats(entry.scenario), *entry.result.limitations))

    def backtests(self) -> list[str]:
        """How far the runs' models were checked against a real cluster. A recording is no model."""
        return self._each_once(lambda entry: [] if entry.result.is_observed else [backtest_sentence(entry.scenario)])

    def _each_once(self, sentences_of: Callable[[Entry], Iterable[str]]) -> list[str]:
        letters: dict[str, list[str]] = {}
        for entry in self.entries:
            for sentence in sentences_of(entry):
                letters.setdefault(sentence, []).append(entry.letter)
        return [
            sentence if len(each) == len(self.entries) else f"{listed(each)}: {sentence}"
            for sentence, each in letters.items()
        ]

    def _on_work(self) -> Iterator[str]:
        before = self.baseline.figures["undone"]
        for entry in self.entries:
            if notice := entry.result.stop_notice:
                yield f"{entry.letter}: {notice}" if self.others else notice
            elif (undone := entry.figures["undone"]) > before:
                asks = counted(undone, work_noun([entry.scenario]))
                yield (
                    f"{entry.letter} does less work than the baseline: it leaves {asks} undone, and the baseline "
                    f"leaves {before:,}. Its cost and waits may be lower for that reason alone."
                )
            elif self.does_less(entry):
                yield f"{entry.letter} is given less work than the baseline, which alone may lower its cost and waits."

    def _on_translation(self) -> Iterator[str]:
        """What had no equivalent when a run was switched from the systems of another."""
        kinds = {scenario.admission.kind for scenario in self._scenarios}
        letters: dict[str, list[str]] = {}
        for entry in self.entries if len(kinds) > 1 else ():
            for gap in translation_gaps(entry.scenario):
                letters.setdefault(gap, []).append(entry.letter)
        return (f"{listed(each)}: {gap}" for gap, each in letters.items())

    def _on_fairness(self) -> Iterator[str]:
        if other := [entry.letter for entry in self.others if entry.other_work and not self.does_less(entry)]:
            yield f"The jobs of {listed(other)} differ from the baseline's, so the runs do not have the same workload."
        if self._reseeded:
            yield (
                f"{listed(entry.letter for entry in self._reseeded)} ran on the baseline's seed, "
                f"{self.baseline.scenario.seed}, to get the same random workload. A sweep shows how much seeds matter."
            )
        unpriced = [each.letter for each in self.entries if each.figures["node_hours"] and not each.figures["cost"]]
        if unpriced and any(each.figures["cost"] for each in self.entries):
            yield f"The nodes that ran in {listed(unpriced)} have no price, so they count as costing nothing."
        spell = FIGURES["duration"].spell
        lengths = {entry.letter: spell(entry.figures["duration"]) for entry in self.entries}
        if len(set(lengths.values())) > 1:
            yield (
                f"The runs differ in length ({', '.join(f'{letter} {length}' for letter, length in lengths.items())}), "
                "and each is paid for until it ends. Give them the same duration for a fair comparison."
            )

    def main_resource(self) -> str:
        """GPUs if any job requests them, or else CPUs, or else whatever is requested."""
        demands = [entry.figures["queues"][ROOT]["peak_demand"] for entry in self.entries]
        return next((name for name in ("gpu", *self.resources) if any(each.get(name) for each in demands)), "cpu")

    @cached_property
    def groups(self) -> Groups:
        """For their names: namespaces only if every run goes by them, since a queue root.a is then set beside one."""
        return min((entry.scenario.groups() for entry in self.entries), key=lambda each: each.are_namespaces)

    def queues(self) -> list[str]:
        """The queues that have jobs, a guarantee or a nominal quota in any run, in the tree's order."""
        found: dict[str, None] = {}
        for entry in self.entries:
            groups = entry.scenario.groups()
            used = set(map(groups.of, entry.scenario.jobs))
            assured = entry.scenario.quotas.assured_settings
            used.update(path for path, each in groups.tree.items() if any(own.amounts for own in assured(each)))
            found |= {path: None for path in groups.tree if path in used}
        return list(found)

    def to_data(self) -> dict[str, Any]:
        every: list[Figure] = figures_for(self.resources)
        every += [each for queue in self.queues() for each in figures_for(self.resources, queue)]
        runs = [
            {
                "name": entry.name,
                "summary": entry.figures,
                "change": {
                    each.path: round(each.of(entry.figures) - each.of(self.baseline.figures), 9) for each in every
                },
                "splits": entry.result.splits.to_data(),
                "does_less": self.does_less(entry),
                "findings": [finding.to_data() for finding in entry.result.findings],
                "stand_ins": list(entry.scenario.stand_ins),
                "caveats": caveats(entry.scenario),
                "backtest": backtest_sentence(entry.scenario),
            }
            for entry in self.entries
        ]
        settings = {setting.path: list(setting.values) for setting in self.settings}
        return {"runs": runs, "settings": settings, "notes": self.notes(), "caveats": self.caveats()}


def _work(scenario: Scenario) -> object:
    """A child cluster's work is its tasks. Its pods are only where they run."""
    pods = {name for child in children_of(scenario).values() for name in child.templates}
    jobs = {job.name: [getattr(job, field) for field in WORK_FIELDS] for job in scenario.jobs if job.name not in pods}
    tasks = {name: _work(child.scenario) for name, child in children_of(scenario).items()}
    return jobs, [action for action in scenario.actions if isinstance(action, Cancel)], tasks


def _hours_kept(figures: dict[str, Any]) -> dict[str, float]:
    return {name: hours - figures["lost_hours"][name] for name, hours in figures["resource_hours"].items()}
