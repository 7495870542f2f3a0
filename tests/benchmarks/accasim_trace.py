"""The yardstick for a trace: AccaSim 1.1.3 with first fit, on the pods and nodes of a JSON file that `speed` writes."""

import collections
import collections.abc
import json
import sys
from pathlib import Path

collections.Mapping = collections.abc.Mapping  # AccaSim imports it from where it was before Python 3.10.

from accasim.base.allocator_class import FirstFit  # noqa: E402
from accasim.base.event_class import AttributeType, JobFactory  # noqa: E402
from accasim.base.resource_manager_class import ResourceManager, Resources  # noqa: E402
from accasim.base.scheduler_class import FirstInFirstOut  # noqa: E402
from accasim.base.simulator_class import Simulator  # noqa: E402
from accasim.utils.reader_class import Reader  # noqa: E402


class Pods(Reader):
    def __init__(self, factory, pods):
        super().__init__(factory)
        self._pods = collections.deque(pods)

    def _read(self, current_time):
        if self._pods:
            return self._pods.popleft()
        self.stop_submission()
        return None


def main(file):
    trace = json.loads(file.read_text())
    manager = ResourceManager(Resources(groups=trace["groups"], resources=trace["counts"]))
    factory = JobFactory(manager, job_attrs=[AttributeType("expected_duration", int)])
    outputs = {"scheduling_output": False, "statistics_output": False, "show_statistics": False}
    simulator = Simulator(
        str(file),
        str(file),
        FirstInFirstOut(FirstFit()),
        manager,
        Pods(factory, trace["pods"]),
        factory,
        RESULTS_FOLDER_PATH=str(file.parent),
        LOG_LEVEL="ERROR",
        **outputs,
    )
    simulator.start_simulation(system_status=False)  # Its status port stays shut.
    if simulator.dispatched_jobs != len(trace["pods"]):
        sys.exit(f"AccaSim ran only {simulator.dispatched_jobs} of the pods.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
