import pytest

from engine.scenario.files import load_preset
from engine.scenario.stand_ins import stand_in_workloads, standing
from tests.pages.support import Editor

QUEUES = b"""
partitions:
  - name: default
    queues:
      - name: root
        queues:
          - {name: vision, resources: {guaranteed: {nvidia.com/gpu: 8}}}
          - {name: search, resources: {guaranteed: {nvidia.com/gpu: 16}}}
"""
NODES = b"name,cpu,memory,gpu\nn1,32,128Gi,8\nn2,32,128Gi,8\n"


class Files(Editor):
    def __init__(self):
        super().__init__("files")

    def drop(self, **files):
        uploader = next(each for each in self.app.file_uploader if each.key.startswith(("import", "original")))
        dropped = [(name, content, "text/plain") for name, content in files.items()]
        uploader.set_value(dropped if uploader.accept_multiple_files else dropped[0])
        self.run()

    def merge(self, merging):
        self.app.radio(key="import-merging").set_value(merging)
        self.run()

    @property
    def queues(self):
        return set(self.scenario.queue_tree())

    @property
    def marks(self):
        return {each.what for each in standing(self.scenario)}


@pytest.fixture
def page():
    page = Files()
    page.drop(queues=QUEUES)
    return page


def test_files_that_come_one_by_one_make_one_import_that_one_undo_takes_back(page):
    assert "nodes" in page.marks
    page.drop(nodes=NODES)
    assert "root.vision" in page.queues
    assert "nodes" not in page.marks
    page.click("remove nodes")
    assert "nodes" in page.marks
    page.click("Undo")
    assert page.scenario == load_preset("gpu-preemption")
    assert "Assumed" not in page.text


def test_taking_the_last_file_out_brings_back_the_scenario_before(page):
    page.click("remove queues")
    assert page.scenario == load_preset("gpu-preemption")


def test_an_import_can_be_turned_into_a_merge_and_back(page):
    page.merge(True)
    assert {"root.vision", "root.a"} <= page.queues
    page.merge(False)
    assert "root.a" not in page.queues


def test_a_broken_file_is_named_with_its_line_and_changes_nothing_until_it_is_corrected():
    page = Files()
    page.drop(nodes=NODES, queues=QUEUES.replace(b"gpu: 16", b"gpu: lots"))
    assert "queues: line 8" in page.errors[0]
    assert page.scenario == load_preset("gpu-preemption")
    page.drop(queues=QUEUES)
    assert not page.errors
    assert "root.vision" in page.queues
    assert "nodes" not in page.marks


def test_a_row_that_is_filled_in_replaces_that_queues_stand_ins_alone(page):
    typed = {"Jobs an hour": "6", "Asks in a job": "3", "GPU per ask": "2", "Runtime": "25m"}
    for title, text in typed.items():
        page.input(f"{title} in root.vision").set_value(text)
    page.click("Use these figures")
    [job] = [job for job in page.scenario.jobs if job.queue == "root.vision"]
    assert (job.repeat.every, job.count, job.resources["gpu"], job.runtime) == (600, 3, 2, 1500)
    assert list(stand_in_workloads(page.scenario)) == ["root.search"]


@pytest.mark.parametrize(("title", "text"), [("Jobs an hour", "2,5"), ("Jobs an hour", "nan"), ("Runtime", "soon")])
def test_a_figure_that_is_refused_stays_in_its_input_and_holds_back_simulate(page, title, text):
    before = page.scenario
    page.input(f"{title} in root.vision").set_value(text)
    page.click("simulate")
    assert "root.vision" in page.errors[0]
    assert (page.input(f"{title} in root.vision").value, page.scenario) == (text, before)


def test_edits_after_an_import_outlast_a_merge(page):
    page.set("Asks in a job in root.vision", "3")
    page.click("Use these figures")
    page.merge(True)
    page.drop(nodes=NODES)
    assert [job.count for job in page.scenario.jobs if job.queue == "root.vision"] == [3]
    assert "nodes" not in page.marks


def test_a_stand_in_that_is_accepted_keeps_its_value_and_loses_its_mark(page):
    pools = page.scenario.pools
    page.click("accept nodes")
    assert (page.scenario.pools, "nodes" in page.marks) == (pools, False)


def test_an_imported_file_is_not_written_into_from_another_scenario(page):
    page.go("files", "Export")
    assert "Nothing has changed" in page.text
    page.click("preset-three-teams")
    assert "written afresh" in page.text


def test_a_file_of_another_kind_is_refused_as_an_original(page):
    page.go("files", "Export")
    page.drop(nodes=NODES)
    assert page.errors[0].startswith("nodes")
    assert "Nothing has changed** in queues" in page.text


@pytest.mark.parametrize("table", [b"a,a,,b\n1,2,3,4\n5,6\n", b"a;b;c\n", b"**a**,<b>,:red[c]\n1,2,3\n"])
def test_an_untidy_table_gets_pickers_or_a_message_and_changes_nothing(table):
    page = Files()
    page.drop(table=table)
    assert page.errors or "Runtime" in page.labels
    assert page.scenario == load_preset("gpu-preemption")


def test_a_column_that_is_unpicked_is_left_out():
    page = Files()
    page.drop(nodes=NODES)
    page.set("GPU", None)
    page.click("Import with these columns")
    assert set(page.scenario.pools[0].resources) == {"cpu", "memory"}


def test_figures_that_are_typed_and_not_yet_used_outlast_a_visit_to_another_page(page):
    page.set("Runtime in root.vision", "25m")
    page.go("queues")
    page.go("files")
    page.click("Use these figures")
    assert list(stand_in_workloads(page.scenario)) == ["root.search"]
    page.click("Undo")
    assert page.input("Runtime in root.vision").value != "25m"


def test_any_of_many_queues_can_be_found_and_filled_in():
    queues = ", ".join(f"{{name: q{number}, resources: {{guaranteed: {{vcore: 4}}}}}}" for number in range(14))
    page = Files()
    page.drop(queues=f"partitions: [{{name: default, queues: [{{name: root, queues: [{queues}]}}]}}]".encode())
    first, *_, last = sorted(stand_in_workloads(page.scenario))
    page.set(f"Runtime in {first}", "25m")
    page.set(next(label for label in page.labels if label.startswith("Find among")), last)
    page.set(f"Runtime in {last}", "25m")
    page.click("Use these figures")
    assert not {first, last} & set(stand_in_workloads(page.scenario))
