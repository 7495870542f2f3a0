"""A recommendation in words, and beside the current settings."""

from dataclasses import dataclass, replace

from ...notation.errors import ScenarioError
from ...notation.phrases import counted, listed, verb
from ...scenario.checks.notes import notes
from ...scenario.editing.setting_words import describe_change
from ...scenario.model.figures import FIGURES, Figure
from .axes import Settings, spell_value
from .choices import resource_title
from .plan import Plan
from .points import COMPLETED, COST, UNDONE, WAIT, WORST_QUEUE, Point
from .recommendation import Candidate, Recommendation, missed_bounds, worst_miss
from .results import Results
from .single_runs import SingleRun
from .tables import change_text, heading, spread_text, usual_wait
from .targets import Bound, Target, phrase

_MOST_QUEUES = 12
_MOST_NOTES = 3


@dataclass(frozen=True)
class Advice:
    headline: str
    details: list[str]
    run: SingleRun | None = None
    """Of the table's combination, which is the best one or else the nearest to the target."""
    table: tuple[tuple[str, ...], ...] = ()
    """Its first row is the headings."""


def advise(results: Results, recommendation: Recommendation) -> Advice:
    plan, state = results.plan, recommendation.state
    fresh = f"{len(plan.fresh_seeds)} seeds that the search did not use"
    if state == "confirming":
        return Advice(f"The best combination is still to be confirmed, on {fresh}.", [])
    if state == "unmet":
        return _unmet(results, recommendation)
    failures = [_failure(results, each) for each in recommendation.tried if not each.is_confirmed]
    if not (winner := recommendation.winner):
        point = recommendation.tried[0].fresh
        met = f"{counted(len(recommendation.ranked), 'combination')} met it in the search"
        details = [f"{met}, but none of the best {len(failures)} held on {fresh}.", *failures]
        details.append("Search with more seeds, or loosen the target.")
        headline = "Nothing is confirmed to meet the target."
        return _with_table(results, headline, details, point, recommendation.current, "Best of the search")
    headline = "Recommended: keep the current settings."
    if not winner.settings:
        return _with_table(results, headline, [_nothing_to_set(results, winner), *failures], recommendation.current)
    if not recommendation.keeps_current:
        headline = f"Recommended: {_as_order(plan, winner.settings)}."
    details = [
        f"{len(recommendation.ranked):,} of {counted(_distinct(results), 'combination')} met the target and did no "
        f"less work. The table shows the best{' of those that held' if failures else ''}.",
        _on_other_seeds(results, recommendation.target, winner),
        *_left_out(plan, winner),
        *_against_current(recommendation, winner.fresh),
        *_rivals(recommendation, winner),
        *_new_notes(results, winner),
        *failures,
    ]
    title = "Best of the sweep" if recommendation.keeps_current else "Recommended"
    return _with_table(results, headline, details, winner.fresh, recommendation.current, title)


def _distinct(results: Results) -> int:
    """Combinations that differ only in unread settings count as one."""
    refused = len(results.points) - len(results.valid)
    return refused + len({results.plan.unread.identity(point.settings) for point in results.valid})


def _as_order(plan: Plan, settings: Settings) -> str:
    changes, orders = plan.changes(settings) or settings, []
    if (shares := plan.shares) and changes.keys() & shares.paths:  # An order for each queue would be hard to read.
        amounts = (
            f"{spell_value(settings[path])} for {queue} (now {plan.now[path]})"
            for path, queue in zip(shares.paths, shares.queues, strict=True)
        )
        orders.append(f"set the {resource_title(shares.resource)} guarantees to {listed(amounts, len(shares.queues))}")
        changes = {path: value for path, value in changes.items() if path not in shares.paths}
    try:
        return ", and ".join(filter(None, [*orders, describe_change(plan.scenario, changes)]))
    except ScenarioError:  # One of the settings makes another's place.
        return "; ".join(f"{plan.labels[path]} = {spell_value(value)}" for path, value in settings.items())


def _nothing_to_set(results: Results, winner: Candidate) -> str:
    if not results.plan.unread.without(winner.fresh.settings):
        return "They meet the target, and the chosen systems read none of the settings that were varied."
    return "They meet the target, and the best of the combinations gives exactly the same figures."


def _on_other_seeds(results: Results, target: Target, winner: Candidate) -> str:
    if not results.depends_on_seed(winner.fresh.number):
        return "Every seed gave exactly the same figures, so further seeds add no evidence."
    rows = winner.fresh.rows
    seeds = f"{len(rows)} seeds that the search did not use"
    if missing := sum(bool(missed_bounds(target, Point((row,)))) for row in rows):
        return f"Its means over {seeds} meet the target, but {missing} of those {len(rows)} runs missed it."
    return f"It held on {seeds}, and the table gives its means over them."


def _left_out(plan: Plan, winner: Candidate) -> list[str]:
    unread = [plan.labels[path] for path in winner.fresh.settings if path not in winner.settings]
    them = verb(len(unread), "it", "them")
    return [f"Leave {listed(unread)} alone: the systems of this combination do not read {them}."] if unread else []


def _new_notes(results: Results, winner: Candidate) -> list[str]:
    """Such as a limit of all zeros, or a pairing that nobody deploys."""
    known = set(map(str, notes(results.plan.scenario)))
    scenario = results.scenario_of(winner.searched.rows[0].model_copy(update={"set": winner.settings}))
    new = [note for note in notes(scenario) if str(note) not in known]
    # A guarantee of 0 means none, and YuniKorn reads it so.
    return [f"Note: {note}" for note in new if not note.path.endswith(".guaranteed")][:_MOST_NOTES]


def _in_words(results: Results, point: Point) -> str:
    return results.plan.in_words(results.plan.unread.without(point.settings))


def _misses(bounds: tuple[Bound, ...], point: Point) -> str:
    return listed(
        f"{phrase(each.figure)} is {each.figure.spell(point.mean(each.figure))} (not {each})" for each in bounds
    )


def _failure(results: Results, candidate: Candidate) -> str:
    why = candidate.fresh.reason or f"{_misses(candidate.missed, candidate.fresh) or 'it does less work'}."
    return f"Not confirmed: {_in_words(results, candidate.fresh)}. On the new seeds, {why}"


def _against_current(recommendation: Recommendation, winner: Point) -> list[str]:
    target, current = recommendation.target, recommendation.current
    if current is None:
        return []
    if missed := missed_bounds(target, current):
        return [f"The current settings miss the target: {_misses(missed, current)}."]
    change, aim = winner.minus(current, target.aim), phrase(target.aim)
    if change.within_spread and not recommendation.keeps_current:
        return [
            f"The current settings meet the target too, and the change in {aim} lies within the spread across seeds."
        ]
    if recommendation.keeps_current:
        return [f"The current settings meet the target too, and are no worse in {aim}. There is no need to change."]
    return []


def _rivals(recommendation: Recommendation, winner: Candidate) -> list[str]:
    aim = recommendation.target.aim
    changes = [point.minus(winner.searched, aim) for point in recommendation.ranked[len(recommendation.tried) :]]
    if not (level := sum(change.within_spread or not change.mean for change in changes)):
        return []
    return [f"In {phrase(aim)}, it ties with {counted(level, 'other')} or leads by less than the spread across seeds."]


def _unmet(results: Results, recommendation: Recommendation) -> Advice:
    target, headline = recommendation.target, "No combination meets the target."
    details = []
    if by_less := sum(not missed_bounds(target, point) and results.does_less(point) for point in results.valid):
        headline = "No combination meets the target without doing less work."
        details.append(f"{counted(by_less, 'combination')} would meet it, but with less work done.")
    if results.current and not missed_bounds(target, results.current):
        details.append("The current settings do meet it.")
    eligible = [point for point in results.valid if not results.does_less(point)]
    if not eligible:
        return Advice(headline, details)
    nearest = min(eligible, key=lambda point: worst_miss(target, point))
    misses = _misses(missed_bounds(target, nearest), nearest)
    if not misses:  # It meets the target only with a value that is ignored.
        return Advice(headline, details)
    details.append(f"The nearest is {_in_words(results, nearest)}, where {misses}.")
    details.append("Try a wider range or another setting, or loosen the target.")
    return _with_table(results, headline, details, nearest, results.current, "Nearest")


def _worth_showing(plan: Plan, target: Target) -> list[Figure]:
    """The target's figures, then who gains and who pays, then the work done."""
    leaves = list(dict.fromkeys(job.queue for job in plan.scenario.jobs))[:_MOST_QUEUES]
    figures = [*target.figures, COST]
    figures += [replace(each, queue=leaf) for each in target.figures if each.queue == WORST_QUEUE for leaf in leaves]
    sharing = plan.shares.queues[:_MOST_QUEUES] if plan.shares else ()
    figures += [replace(each, queue=queue) for each in (WAIT, COST) for queue in sharing] or [WAIT]
    return list(dict.fromkeys([*figures, FIGURES["preempted"], COMPLETED, UNDONE]))


def _with_table(
    results: Results,
    headline: str,
    details: list[str],
    point: Point | None,
    current: Point | None = None,
    title: str = "Current",
) -> Advice:
    """`point` beside the current settings, and beside the single run that stands for it."""
    plan, target = results.plan, results.plan.target
    if not (point and target) or point.reason:
        return Advice(headline, details)
    run = SingleRun.of(results, point, usual_wait(plan))
    settings = plan.unread.without(point.settings)
    figures = _worth_showing(plan, target)

    def name(figure: Figure) -> str:
        bounds = " and ".join(str(each) for each in target.bounds if each.figure == figure)
        return f"{heading(figure)} ({bounds})" if bounds else heading(figure)

    blanks = [""] * len(settings)
    columns = [["Setting or figure", *(plan.labels[path] for path in settings), *map(name, figures)]]
    if current:
        columns += [["Current", *(plan.now[path] for path in settings), *(spread_text(current, f) for f in figures)]]
    columns += [[title, *map(spell_value, settings.values()), *(spread_text(point, each) for each in figures)]]
    if current:
        columns += [["Change", *blanks, *(change_text(point, current, each) for each in figures)]]
    if run.is_one_of_several:
        columns += [[f"Its run on seed {run.seed}", *blanks, *(each.spell(run.value(each)) for each in figures)]]
    return Advice(headline, details, run, tuple(zip(*columns, strict=True)))
