import pytest
from streamlit.testing.v1 import AppTest

from engine import parse_scenario, simulate
from engine.analysis.acting import act
from engine.api.acting import moment_of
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


def after(run, title, choice=None):
    app = AppTest.from_function(_form, default_timeout=60)
    app.session_state["given"] = moment_of(run, FIVE_MINUTES), title
    app.run()
    if choice:
        app.selectbox[-1].set_value(choice).run()
    assert not app.exception
    return simulate(act(run, FIVE_MINUTES, *app.session_state["addition"]), "20m")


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
    acted = after(run, title, choice)
    assert counts(acted, "4m", "work") == (2, 0)
    assert counts(acted, "5m20s", job) == expected
