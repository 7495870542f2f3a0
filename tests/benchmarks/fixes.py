"""Times answers and their fixes: python -m tests.benchmarks.fixes [--no-browser] [SCENARIO_FILE]...

With no file, it takes each preset. It asks about the whole cluster's asks and about each pool at eight moments, and
gives the slowest in CPU time. Then it asks that question again in Chromium, and times the click by the clock.
"""

import json
import sys
import time
from itertools import accumulate

from playwright.sync_api import expect

from engine import load_scenario, simulate
from engine.analysis.answers import Explainer
from engine.analysis.fixes import find_fixes
from engine.analysis.fixes.why_panel import explain
from engine.notation.durations import format_clock
from engine.scenario.checks.validation import to_data
from engine.scenario.storing.files import preset_names
from engine.scenario.storing.link_tokens import pack
from engine.simulation.events import AskPlaced, AsksSubmitted
from tests.benchmarks.browsing import browser_and_server

ASK = """async (subject) => {
  const [menu, start] = [document.querySelector(".choice select"), performance.now()];
  const until = async (selector) => {
    while (!document.querySelector(selector)) await new Promise((again) => setTimeout(again, 20));
    return (performance.now() - start) / 1000;
  };
  menu.focus();
  menu.value = subject;
  menu.dispatchEvent(new Event("change"));
  const answer = await until(".standing");
  const first = await until(".fix, .reply:not(:has(.searching))");
  return [answer, first, await until(".reply:not(:has(.searching))")];
}"""


def questions(run):
    steps = (len(each.asks) if isinstance(each, AsksSubmitted) else -isinstance(each, AskPlaced) for each in run.events)
    _, busiest = max(zip(accumulate(steps), (event.time for event in run.events), strict=True))
    subjects = [("queue", "root"), *(("pool", pool.name) for pool in run.scenario.pools)]
    for moment in (busiest, *(run.end * eighths // 8 for eighths in range(1, 8))):
        yield from ({"kind": kind, "name": name, "time": moment, "position": None} for kind, name in subjects)


def cpu_seconds(run, question):
    start = time.process_time()
    explanation = explain(Explainer(run), question)
    answered = time.process_time()
    find_fixes(run, explanation)
    return answered - start, time.process_time() - answered


def slowest(source):
    run = simulate(load_scenario(source))
    timed = [(*cpu_seconds(run, question), question) for question in questions(run)]
    _, fixes, question = max(timed, key=lambda each: each[1])
    where = f"{question['kind']} {question['name']} at {format_clock(question['time'] / 1000)}"
    print(f"{source}: CPU {max(each[0] for each in timed):.2f} s for an answer, {fixes:.1f} s for fixes ({where})")
    return run.scenario, question


def in_browser(asked):
    with browser_and_server() as (browser, url):
        for source, (scenario, question) in asked.items():
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.goto(f"{url}/?at={question['time']}&scenario={pack(to_data(scenario))}")
            expect(page.locator(".js-plotly-plot")).to_have_count(4, timeout=120_000)
            page.wait_for_timeout(1500)
            subject = json.dumps({key: question[key] for key in ("kind", "name")}, separators=(",", ":"))
            answer, first, last = page.evaluate(ASK, subject)
            print(f"{source}: on screen, the answer in {answer:.2f} s, the first fix in {first:.1f}, all in {last:.1f}")
            page.close()


if __name__ == "__main__":
    sources = [each for each in sys.argv[1:] if each != "--no-browser"] or preset_names()
    slowest_questions = {source: slowest(source) for source in sources}
    if "--no-browser" not in sys.argv:
        in_browser(slowest_questions)
