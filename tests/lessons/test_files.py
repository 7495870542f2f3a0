from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.lessons.files import (
    dump_lesson,
    lesson_data,
    load_shipped,
    parse_lesson,
    shipped_names,
    shipped_text,
    unpack_lesson,
)
from engine.notation.errors import ScenarioError
from engine.notation.yaml_text import read_yaml, write_yaml
from engine.scenario.storing.files import dump_scenario
from engine.scenario.storing.link_tokens import MAX_LINK_CHARACTERS, pack

FIXTURES = Path(__file__).with_name("fixtures")
TEXT = (FIXTURES / "format-1.yaml").read_text()
TOKEN = parse_qs(urlsplit((FIXTURES / "format-1.link").read_text().strip()).query)["own"][0]


def refusal(read, source):
    with pytest.raises(ScenarioError) as caught:
        read(source)
    return caught.value


def test_a_file_and_a_link_of_format_1_open_as_the_same_lesson():
    lesson = parse_lesson(TEXT)
    assert unpack_lesson(TOKEN) == lesson
    assert [stop.at for stop in lesson.stops] == [120, 30, 1200]
    assert lesson.stops[1].predict.answer == "2"
    assert lesson.stops[2].change.controls[1].settings("Late") == {"autoscaler.idle_timeout": "1h"}
    assert lesson.scenario_of("slow").pools[0].boot_time == 240


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same_lesson(encoding):
    assert parse_lesson(TEXT.replace("\n", "\r\n").encode(encoding)) == parse_lesson(TEXT)


@pytest.mark.parametrize("name", shipped_names())
def test_a_downloaded_lesson_can_be_uploaded_and_then_sent_whole_as_a_link_or_a_file(name):
    lesson = parse_lesson(shipped_text(name))
    token = pack(lesson_data(lesson))
    assert len(token) < MAX_LINK_CHARACTERS * 0.75
    assert lesson == load_shipped(name) == unpack_lesson(token) == parse_lesson(dump_lesson(lesson))


def test_the_names_in_links_to_shipped_lessons_stay():
    names = ["basics", "adding-five-nodes", "switching-off", "vertex", "yunikorn-2270", "yunikorn-2950"]
    assert [name for name in shipped_names() if name in names] == names
    assert "Did you mean vertex?" in str(refusal(load_shipped, "../vertex"))


@pytest.mark.parametrize(
    ("old", "new", "path", "words"),
    [
        ("format: 1\n", "format: 2\nslides: []\n", "format", "Upgrade Scalescope"),
        ("summary:", "sumary:", "sumary", "Did you mean summary?"),
        ("title: Waiting for nodes", "title: ' '", "title", "It is blank"),
        ("text: The job is about to come.", f"text: {'long ' * 700}", "stops[1].text", "Use 3,000 or fewer"),
        ("[2, 4, 8]", "[2, 4, Eight: all]", "stops[1].predict.choices[2]", "Put the text in quotes"),
        ("min: 1, max: 2", "min: 1, maximum: 2", "scenario.pools[gpu].maximum", "Did you mean max?"),
        ('{"pools[gpu].boot_time": 4m}', '{"pools[cpu].boot_time": 4m}', "variants.slow.set", "Did you mean gpu?"),
        ('{"pools[gpu].boot_time": 4m}', "{duration: null}", "variants.slow.set", "needs a duration"),
        ("    at: 2m", "    at: 2h", "stops[0].at", "Use 20m or less"),
        ("    at: 2m", "    at: 0s", "stops[0].at", "Use 1ms or more"),
        ("    at: 2m", "    at: 2:00", "stops[0].at", "is not a duration"),
        ("[map, pending]", "[map, waiting]", "stops[0].charts[1]", "'pending'"),
        ("[map, pending]", "[map]", "stops[0].charts", "needs a chart"),
        ("{job: train,", "{job: trian,", "stops[0].why.job", "Did you mean train?"),
        ("{pool: gpu}", "{pool: gpu, job: train}", "stops[2].why", "Name one job, queue or pool"),
        ("{pool: gpu}", "{pool: gpu, question: pending}", "stops[2].why.question", "Leave this out"),
        ("variant: slow", "variant: slower", "stops[1].predict.reveal.variant", "Did you mean slow?"),
        ("{queue: root.team}", "{queue: team}", "stops[1].predict.reveal.why.queue", "Did you mean root.team?"),
        ("answer: 2", "answer: 3", "stops[1].predict.answer", "Use one of: 2, 4, 8"),
        ("[2, 4, 8]", "[2, 4, 4]", "stops[1].predict.choices", "given twice"),
        ("solution: 4", "solution: 5", "stops[2].change.controls[pools[gpu].max].solution", "not one of the values"),
        ("[2, 3, 4]", "[3, 4]", "stops[2].change.controls[pools[gpu].max].values", "the scenario's value"),
        ("[2, 3, 4]", "[[2], 4]", "stops[2].change.controls[pools[gpu].max].values", "need labels"),
        ("Late: 1h", "Late: never", "stops[2].change.controls[1].values", "autoscaler.idle_timeout: "),
        ("jobs[train].completed", "jobs[train].done", "stops[2].change.goals[0].figure", "running, pending"),
        ("jobs[train].completed", "jobs[train].completed.gpu", "stops[2].change.goals[0].figure", "Leave out .gpu"),
        ("jobs[train].completed", "wait_p95", "stops[2].change.goals[0].figure", "or leave out at"),
        ("at: 9m, ", "", "stops[2].change.goals[0].figure", "Add at:"),
        ("at: 9m, ", "at: 9h, ", "stops[2].change.goals[0].at", "past the end"),
        (", equals: 8", "", "stops[2].change.goals[0]", "Give either equals"),
        ("figure: cost", "figure: costs", "stops[2].change.goals[1].figure", "Did you mean cost?"),
        ("at_most: $3", "at_most: cheap", "stops[2].change.goals[1].at_most", '"cheap"'),
        ("allocated.gpu", "allocated", "stops[2].change.goals[2].figure", "needs a resource"),
        ("at_least: 4", "at_least: 9", "stops[2].change.goals[2].at_most", "below at_least"),
        ("at_most: $3", "at_most: $1", "stops[2].change.goals[1]", "The solution misses this goal: it gives $2."),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_told_with_its_line_its_place_and_a_remedy(old, new, path, words):
    (problem,) = refusal(parse_lesson, TEXT.replace(old, new)).problems
    assert (problem.line, problem.path) == (TEXT[: TEXT.index(old)].count("\n") + 1, path)
    assert words in problem.message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "It is empty, not a lesson"),
        (dump_scenario(parse_lesson(TEXT).scenario), "This is a scenario, not a lesson"),
        (TEXT.replace("  duration: 20m\n", ""), "scenario.duration: A lesson's scenario needs a duration"),
        (TEXT.replace(", solution: 4", ""), "No control has a solution"),
        (TEXT.replace("min: 1, max: 2", "min: 1, max: 4"), "before the student changes anything"),
        (TEXT.replace("text: Get it all", "text: Note: get it all"), "put quotes"),
        (TEXT + "#" * 2**20, "larger than 1 MiB"),
        (TEXT + f"a: &a [{'1,' * 200}]\nb: [{'*a,' * 200}]", "over 20,000 values"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_file_that_is_no_usable_lesson_says_why(text, words):
    assert words in str(refusal(parse_lesson, text))


@pytest.mark.parametrize(
    ("token", "words"),
    [(TOKEN[:-20], "cut off"), (pack([1]), "damaged"), (pack({"format": 2, "stops": []}), "Upgrade Scalescope")],
    ids=["cut", "list", "newer"],
)
def test_a_bad_link_says_why(token, words):
    assert words in str(refusal(unpack_lesson, token))


def places(data, where=()):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        yield (*where, key)
        yield from places(value, (*where, key))


ODD_VALUES = [None, "", "x", 0, -1, 1.5, True, [], [[]], ["x", None], {}, {"x": {}}, {1: 2}, float("nan"), "gpu", "4m"]


@given(
    st.sampled_from([where for where in places(read_yaml(TEXT)) if where[0] != "scenario"]), st.sampled_from(ODD_VALUES)
)
def test_any_odd_value_anywhere_is_refused_in_words_or_survives_a_link(where, value):
    holder = data = read_yaml(TEXT)
    for key in where[:-1]:
        holder = holder[key]
    holder[where[-1]] = value
    try:
        lesson = parse_lesson(write_yaml(data))
    except ScenarioError as error:
        messages = [problem.message for problem in error.problems]
    else:
        messages = []
        assert unpack_lesson(pack(lesson_data(lesson))) == lesson
    assert all(message.endswith((".", "?")) for message in messages)
