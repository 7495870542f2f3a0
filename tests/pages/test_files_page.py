import pytest

from engine.scenario.editing.stand_in_jobs import stand_in_rows
from engine.scenario.imported.stand_ins import standing
from engine.scenario.storing.files import load_preset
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
TRACE = b"Job,Submitted,Duration,GPUs\na,2026-03-01 10:00,90,2\n"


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

    def made_up(self, title):
        return next(row.made_up for row in stand_in_rows(self.scenario) if row.title == title)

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
    page.click("nodes")
    assert "nodes" in page.marks
    page.click("Undo")
    assert page.scenario == load_preset("gpu-preemption")
    assert "Assumed" not in page.text


def test_taking_the_last_file_out_brings_back_the_scenario_before(page):
    page.click("queues")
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
    typed = {"Jobs an hour": "6", "Pods in a job": "3", "GPU per pod": "5", "Runtime": "25m"}
    for title, text in typed.items():
        page.input(f"{title} in root.vision").set_value(text)
    page.click("Use these figures")
    [job] = [job for job in page.scenario.jobs if job.queue == "root.vision"]
    assert (job.repeat.every, job.count, job.resources["gpu"], job.runtime) == (600, 3, 5, 1500)
    assert page.made_up("root.vision") == {"repeat.times", "resources.cpu"}


@pytest.mark.parametrize(("title", "text"), [("Jobs an hour", "2,5"), ("Jobs an hour", "nan"), ("Runtime", "soon")])
def test_a_figure_that_is_refused_stays_in_its_input_and_holds_back_simulate(page, title, text):
    before = page.scenario
    page.input(f"{title} in root.vision").set_value(text)
    page.click("simulate")
    assert "root.vision" in page.errors[0]
    assert (page.input(f"{title} in root.vision").value, page.scenario) == (text, before)


def test_edits_after_an_import_outlast_a_merge(page):
    page.set("Pods in a job in root.vision", "3")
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
    assert "as a new file" in page.text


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
    assert set(page.scenario.pools[0].resources) == {"cpu", "memory"}


def test_figures_that_are_typed_and_not_yet_used_outlast_a_visit_to_another_page(page):
    page.set("Runtime in root.vision", "25m")
    page.go("queues")
    page.go("files")
    page.click("Use these figures")
    assert "runtime" in page.made_up("root.search") - page.made_up("root.vision")
    page.click("Undo")
    assert page.input("Runtime in root.vision").value != "25m"


def test_any_of_many_queues_can_be_found_and_filled_in():
    queues = ", ".join(f"{{name: q{number}, resources: {{guaranteed: {{vcore: 4}}}}}}" for number in range(14))
    page = Files()
    page.drop(queues=f"partitions: [{{name: default, queues: [{{name: root, queues: [{queues}]}}]}}]".encode())
    first, *_, last = sorted(row.title for row in stand_in_rows(page.scenario))
    page.set(f"Runtime in {first}", "25m")
    page.set(next(label for label in page.labels if label.startswith("Find among")), last)
    page.set(f"Runtime in {last}", "25m")
    page.click("Use these figures")
    assert "runtime" not in page.made_up(first) | page.made_up(last)


def test_edits_and_accepted_stand_ins_outlast_another_file_and_undo_takes_back_only_that_file(page):
    page.set("Pods in a job in root.vision", "3")
    page.click("Use these figures")
    page.click("accept nodes")
    edited = page.scenario
    page.drop(more=QUEUES.replace(b"vision", b"speech"))
    assert "root.speech" in page.queues
    assert [job.count for job in page.scenario.jobs if job.queue == "root.vision"] == [3]
    assert (page.scenario.pools, "nodes" in page.marks) == (edited.pools, False)
    page.click("Undo")
    assert page.scenario == edited
    assert {"queues", "more"} & {button.label for button in page.app.button} == {"queues"}


def test_a_file_with_the_name_of_another_is_kept_beside_it_until_it_is_told_to_replace_it(page):
    page.drop(queues=QUEUES.replace(b"vision", b"speech"))
    assert {"root.vision", "root.speech"} <= page.queues
    page.click("Replace the first")
    assert {"root.vision", "root.speech"} & page.queues == {"root.speech"}


def test_a_unit_is_asked_for_and_a_picker_still_applies_after_accept():
    page = Files()
    page.drop(trace=TRACE)
    page.click("Import with these columns")
    assert "unit of **Runtime**" in page.app.warning[0].value
    page.click("minutes")
    assert page.input("Unit of Runtime").value == "m"
    page.click("accept price per hour")
    page.set("Unit of Runtime", "h")
    assert (page.scenario.jobs[0].runtime, "price per hour" in page.marks) == (90 * 3600, False)
    page.drop(april=TRACE.replace(b"a,2026-03", b"b,2026-04"))
    assert [job.runtime for job in page.scenario.jobs] == [90 * 3600] * 2


def test_taking_the_last_file_out_after_edits_leaves_them_one_undo_away(page):
    page.click("accept nodes")
    edited = page.scenario
    page.click("queues")
    assert page.scenario == load_preset("gpu-preemption")
    page.click("Undo")
    assert page.scenario == edited


def test_what_still_stands_in_of_an_edited_pool_is_listed_and_can_be_accepted(page):
    page.go("cluster")
    page.set(next(label for label in page.labels if "start" in label.lower()), "9")
    page.go("files")
    assert "node size" in page.marks
    page.click("accept node size")
    assert {"nodes", "node size"}.isdisjoint(page.marks)
