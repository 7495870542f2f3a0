"""Running scenarios to set them side by side."""

from collections.abc import Sequence

from ..analysis.comparing import MOST_RUNS, on_one_workload
from ..cli.compare import under_system
from ..notation.errors import refuse
from .arguments import as_list
from .comparison import Comparison
from .run import Run
from .scenarios import Source, load_scenario


def compare(*scenarios: Source, switch: str | Sequence[str] = (), names: Sequence[str] = ()) -> Comparison[Run]:
    """Compare two to four scenarios or runs on one workload. The first is the baseline. Raises `ScenarioError`.

    Each `switch`, such as "kueue", adds a run of the first under that system. A run with no name is named after what
    differs.
    """
    kinds = list(map(str, as_list(switch)))
    if not scenarios or not 2 <= len(scenarios) + len(kinds) <= MOST_RUNS:
        raise refuse("", f"Give 2 to {MOST_RUNS} runs to compare, each as an argument of its own. For more, use sweep.")
    given = [load_scenario(each) for each in scenarios]
    given += [under_system(given[0], kind, "switch=") for kind in kinds]
    done = [each for each in scenarios if isinstance(each, Run)]
    runs = [
        next((run for run in done if run.scenario is each), None) or Run.of(each) for each in on_one_workload(given)
    ]
    return Comparison(runs, list(map(str, as_list(names))), [each.seed for each in given])
