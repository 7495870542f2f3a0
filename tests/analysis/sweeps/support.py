"""Small problems for sweeps, and results with figures of a test's own choosing."""

from engine.analysis.sweeps.one_run import ResultRow
from engine.analysis.sweeps.plan import SweepPlan, SweepRequest
from engine.analysis.sweeps.results import SweepResults
from engine.analysis.sweeps.running import in_process, run_sweep
from engine.scenario.checks.validation import to_data
from engine.scenario.storing.files import parse_scenario

WAVES = """
pools: [{name: cpu, resources: {cpu: 4}, max: 4, boot_time: 2m, price_per_hour: 6}]
autoscaler: {kind: ray, idle_timeout: 5m, upscaling_speed: 10}
jobs: [{name: wave, queue: root.a, count: 16, runtime: 5m, repeat: {every: 20m, times: 3}}]
"""
RANDOM_WAVES = WAVES.replace("runtime: 5m", "runtime: {distribution: exponential, mean: 5m}")
GANGS = """
pools: [{name: cpu, resources: {cpu: 4}, max: 4, boot_time: 1m, price_per_hour: 6}]
autoscaler: {kind: cluster-autoscaler}
scheduler: {queues: [{path: root.a}, {path: root.b, max: {cpu: 12}}]}
jobs:
  - {name: small, queue: root.a, at: 2m, count: 4, runtime: 10m}
  - {name: gang, queue: root.b, count: 12, runtime: 30m, gang: true}
"""
RIVALS = """
pools: [{name: gpu, resources: {gpu: 4}, initial: 2, price_per_hour: 10}]
scheduler: {queues: [{path: root.a}, {path: root.b}]}
jobs:
  - {name: early, queue: root.a, count: 8, resources: {gpu: 1}, runtime: 1h}
  - {name: late, queue: root.b, at: 10m, count: 4, resources: {gpu: 1}, runtime: 10m}
"""


def plan(scenario, *vary, **options):
    return SweepPlan(SweepRequest(scenario=to_data(parse_scenario(scenario)), vary=vary, **options))


def swept(scenario, *vary, **options):
    planned = plan(scenario, *vary, **options)
    return SweepResults(planned, run_sweep(planned, in_process))


def staged(figures_of, *vary, **options):
    """A sweep whose runs are not simulated: `figures_of(number, seed)` gives each one's figures."""

    def runner(_, planned_runs):
        for planned in map(ResultRow.model_validate_json, planned_runs):
            yield planned.model_copy(update={"figures": figures_of(planned.number, planned.seed)}).model_dump_json()

    planned = plan(WAVES, *vary, **options)
    return SweepResults(planned, run_sweep(planned, runner))
