"""The real app on a loopback port, and a page of the system's Chromium or Firefox to drive it with."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # Nothing leaves the machine, even from a test that is about to fail for trying.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# A test's page lives for seconds, which is too short to repay optimising its scripts or collecting their garbage.
SHORT_LIVED = [
    "--js-flags=--no-maglev --no-turbofan --no-lazy-feedback-allocation --no-flush-bytecode"
    " --single-threaded-gc --no-incremental-marking --min-semi-space-size=32 --initial-old-space-size=512"
]
# Playwright turns off most of Firefox's own connections. These are the rest, and without DNS none can be made.
QUIET_FIREFOX = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "app.normandy.enabled": False,
    "browser.region.update.enabled": False,
    "browser.region.network.url": "",
    "dom.push.connection.enabled": False,
    "extensions.blocklist.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "toolkit.telemetry.unified": False,
    "toolkit.telemetry.server": "",
}
IN_FIREFOX = "firefox" in Path(os.environ.get("SCALESCOPE_BROWSER", "")).name
PATIENCE_SECONDS = 90 if IN_FIREFOX else 30
# Streamlit's page does not show that it has asked for a run until the server begins it. `settle` needs to know.
_WATCH_THE_SOCKET = """{
    const send = WebSocket.prototype.send;
    const noteAnswer = () => (window.lastMessage = { isRequest: false });
    WebSocket.prototype.send = function (data) {
        window.lastMessage = { isRequest: true };
        this.addEventListener("message", noteAnswer);
        send.call(this, data);
    };
}"""


@contextmanager
def serve(log, port=0, through_streamlit=False, program=(sys.executable, "-m", "engine"), folder=ROOT):
    """Its folder of saved presets is `presets`, beside the log."""
    port = port or free_port()
    environment = os.environ | {"SCALESCOPE_PRESETS": str(log.with_name("presets")), "SCALESCOPE_SAVING": ""}
    command = [*program, "dashboard", "--no-browser", f"--port={port}"]
    if through_streamlit:
        command = [sys.executable, "-m", "streamlit", "run", "app.py", f"--server.port={port}"]
        command += ["--server.address=127.0.0.1", "--server.headless=true", "--browser.gatherUsageStats=false"]
    with log.open("w") as output:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=subprocess.STDOUT)
    try:
        deadline = time.monotonic() + 2 * PATIENCE_SECONDS
        while not is_listening(port):
            if server.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"The app did not start:\n{log.read_text()}")
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def browser_path():
    chosen = os.environ.get("SCALESCOPE_BROWSER")
    return next(filter(None, map(shutil.which, [chosen] if chosen else BROWSERS)), None)


def launch(playwright, path):
    if IN_FIREFOX:
        # This channel speaks WebDriver BiDi, so it drives an ordinary Firefox, not only Playwright's patched one.
        return playwright.firefox.launch(channel="moz-firefox", executable_path=path, firefox_user_prefs=QUIET_FIREFOX)
    return playwright.chromium.launch(executable_path=path, args=QUIET + SHORT_LIVED)


@pytest.fixture(scope="session")
def browser():
    path = browser_path()
    if path is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("No browser was found. Install chromium, or set SCALESCOPE_BROWSER to its path.")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright, closing(launch(playwright, path)) as browser:
        yield browser


@pytest.fixture(scope="session")
def app_url(browser, tmp_path_factory):
    """The address of a server that the tests share."""
    with serve(tmp_path_factory.mktemp("server") / "log") as url:
        yield url


@pytest.fixture
def cold_app_url(browser, tmp_path):
    """The address of a server that nobody has visited, started with `streamlit run app.py`."""
    with serve(tmp_path / "server.log", through_streamlit=True) as url:
        yield url


@contextmanager
def visit(browser, **device):
    # With no GPU, every frame of Streamlit's spinners and placeholders would be painted by the processor.
    context = browser.new_context(**{"viewport": {"width": 1440, "height": 900}, **device}, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE_SECONDS * 1000)
    context.add_init_script(_WATCH_THE_SOCKET)
    faults = []

    def check_host(request):
        url = urlsplit(request.url)
        if url.scheme not in ("data", "blob") and url.hostname != "127.0.0.1":
            faults.append(f"Request to {request.url}")

    context.on("request", check_host)
    context.on("weberror", lambda error: faults.append(f"Uncaught error: {error.error}"))
    page = context.new_page()
    page.on("websocket", check_host)
    yield page
    context.close()
    assert not faults


@pytest.fixture
def page(browser):
    """A blank 1440x900 page. The test fails if it throws an uncaught error or asks any other host for anything."""
    with visit(browser) as page:
        yield page


@pytest.fixture
def other_page(browser):
    """The same in a second browser context, which shares no storage with the first."""
    with visit(browser) as page:
        yield page
