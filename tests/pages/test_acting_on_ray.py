import pytest
import yaml
from streamlit.testing.v1 import AppTest

from engine import parse_scenario, simulate
from engine.analysis.acting import act
from engine.api.acting import moment_of
from engine.scenario.checks.validation import from_data
from tests.systems.kuberay.stacks import counts, stack

FIVE_MINUTES = 300_000


def _form():
    import streamlit as st

    from pages.widgets.simulate.act_fields import Fields
    from pages.widgets.simulate.act_forms import forms_for

    now, title = st.session_state["given"]
    st.session_state["addition"] = forms_for(now.scenario)[title](now, Fields("act"))


@pytest.fixture(scope="module")
def run():
    return simulate(parse_scenario(stack(worker="startup_time: 1m")))


def addition(now, title, choice=None):
    app = AppTest.from_function(_form, default_timeout=60)
    app.session_state["given"] = now, title
    app.run()
    if choice:
        app.selectbox[-1].set_value(choice).run()
    assert not app.exception
    return app.session_state["addition"]


def test_the_forms_start_from_the_ray_cluster_that_is_in_focus():
    text = stack(nodes=4).replace("min: 1", "min: 2")
    data, twin = (
        yaml.safe_load(text),
        yaml.safe_load(text.replace("name: ray", "name: other").replace("name: work", "name: more")),
    )
    run = simulate(from_data(data | {part: data[part] + twin[part] for part in ("jobs", "ray_clusters")}))
    for cluster, job in (("ray", "work"), ("other", "more")):
        now = moment_of(run, FIVE_MINUTES, cluster)
        assert addition(now, "Submit tasks")[1]["cluster"] == cluster
        assert addition(now, "Cancel a job")[1]["job"] == job


@pytest.mark.parametrize(
    ("title", "choice", "job", "expected"),
    [
        ("Submit tasks", None, "extra-1", (0, 10)),
        ("Cancel a job", "work", "work", (0, 0)),
        ("Kill a worker or the head", "cpu-1", "work", (1, 1)),
        ("Kill a worker or the head", "head", "work", (0, 0)),
        ("Suspend or resume", None, "ray-cpu", (0, 2)),
    ],
)
def test_each_act_on_a_ray_cluster_has_its_effect_and_leaves_the_past(run, title, choice, job, expected):
    acted = simulate(act(run, FIVE_MINUTES, *addition(moment_of(run, FIVE_MINUTES), title, choice)), "20m")
    assert counts(acted, "4m", "work") == (2, 0)
    assert counts(acted, "5m20s", job) == expected
