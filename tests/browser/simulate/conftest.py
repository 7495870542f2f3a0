"""The Simulate page, open and drawn."""

import pytest
from playwright.sync_api import expect

from tests.analysis.waves import WAVES
from tests.browser.simulate.support import open_simulate
from tests.browser.support import settle


@pytest.fixture
def home(page, app_url):
    page.goto(app_url)
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    settle(page)
    return page


@pytest.fixture
def preemption(page, app_url):
    return open_simulate(page, app_url, WAVES, "5m")
