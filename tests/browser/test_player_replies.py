"""The player alone on a page whose clock stands still, so that the server's replies come just when a test says."""

import gzip
import json

import pytest
from playwright.sync_api import expect

from engine import simulate
from engine.charts.player import player_script, player_styles
from engine.charts.recording import record

OPEN = """async (script) => {
    window.Plotly = { react() {} };
    window.requests = [];
    window.scalescopeRelay = { setStateValue: (_, request) => requests.push(request) };
    const { default: render } = await import(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
    const head = { observed: { identity: "prod", name: "prod", cue: null } };
    await render({ parentElement: document.body, data: new TextEncoder().encode(JSON.stringify(head) + "\\n") });
}"""
REPLY = """(bytes) => {
    scalescopeRelay.data = Uint8Array.from(bytes, (each) => each.charCodeAt(0));
    dispatchEvent(new Event("relay-updated"));
}"""


@pytest.fixture
def live(page):
    page.clock.install(time=0)
    page.clock.pause_at(60)
    page.add_style_tag(content=player_styles().replace(":--page", "body"))
    page.evaluate(OPEN, player_script("main.js").replace(":--page", "body"))
    return page


def requests_within_a_second(page):
    page.clock.run_for(1000)
    return page.evaluate("requests.splice(0)")


def reply(page, serial, state, context, tail=None, base=b""):
    head = {"identity": "prod", "serial": serial, "status": {"state": state, "context": context}, "digest": "base"}
    lines = f"{json.dumps(head | {'version': context if base else None})}\n{json.dumps(tail)}\n"
    page.evaluate(REPLY, (lines.encode() + base).decode("latin-1"))
    expect(page.locator(".banner")).to_contain_text(context)


def test_the_live_page_asks_again_at_once_if_the_server_missed_its_request_or_the_playhead_has_moved(live):
    assert requests_within_a_second(live)
    reply(live, None, "reading", "first")
    (request,) = requests_within_a_second(live)

    reply(live, request["serial"], "recorded", "second", base=record(simulate("gpu-preemption")).packed)
    (request,) = requests_within_a_second(live)
    live.get_by_role("slider", name="Time").fill("90000")
    reply(live, request["serial"], "recorded", "third")
    assert [each["time"] for each in requests_within_a_second(live)] == [90_000]


def test_what_is_admitted_and_borrowed_keeps_its_value_while_a_real_cluster_is_followed(live):
    base = record(simulate("kueue-lending")).packed
    contents = json.loads(gzip.decompress(base))
    tail = {"end": contents["end"] + 1000, "jobs": [], "jobQueues": [], "nodes": {}, "cost": {}, "wait": {}, "feed": {}}
    tail |= {
        "events": {"time": [], "entry": []},
        "resources": [{"perAsk": [], "perNode": []}] * len(contents["resources"]),
    }
    cells = live.locator("[data-chart=use] .key :is(.admitted, .borrowed)")
    reply(live, None, "live", "first", base=base)
    assert (before := cells.all_text_contents())
    reply(live, None, "live", "second", tail, base)
    assert cells.all_text_contents() == before
