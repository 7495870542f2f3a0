from pathlib import Path

from streamlit.testing.v1 import AppTest

from engine.scenario.storing.files import load_preset

APP = Path(__file__).resolve().parents[2] / "app.py"


class Editor:
    """One browser session, without the browser."""

    def __init__(self, page, scenario="gpu-preemption"):
        self.app = AppTest.from_file(str(APP), default_timeout=60)
        self.tab = None
        self.go(page)
        session = self.app.session_state["scenario-session"]
        scenario = load_preset(scenario) if isinstance(scenario, str) else scenario
        session.now = type(session.now)(scenario, scenario)
        self.run()

    @property
    def scenario(self):
        return self.app.session_state["scenario-session"].now.scenario

    @property
    def errors(self):
        return [error.value.replace("\\", "") for error in self.app.error]

    @property
    def inputs(self):
        app = self.app
        return [*app.text_input, *app.text_area, *app.selectbox, *app.multiselect, *app.toggle]

    @property
    def labels(self):
        return {widget.label.replace("\\", "") for widget in self.inputs}

    @property
    def text(self):
        app = self.app
        return "\n".join(each.value for each in [*app.markdown, *app.caption, *app.info]).replace("\\", "")

    def go(self, page, tab=None):
        self.page, self.tab = page, tab
        self.app.switch_page(f"pages/{page}.py")
        self.run()

    def run(self):
        if self.tab:
            self.app.session_state[f"tabs-{self.page.title()}"] = self.tab
        self.app.run()
        assert not self.app.exception

    def input(self, label):
        return next(widget for widget in self.inputs if widget.label == label)

    def set(self, label, value):
        self.input(label).set_value(value)
        self.run()

    def key_of(self, purpose, address):
        return f"{purpose} {tuple(self.app.session_state['draft'].identities.of(address))}"

    def toggle_queue(self, path):
        self.click(self.key_of("more", ("scheduler", "queues", path)))

    def click(self, name, times=1):
        """All but the last click reach the server before it draws the page again."""
        button = next(button for button in self.app.button if name in (button.label, button.key))
        for _ in range(times - 1):
            self.app.session_state._state._state._new_widget_state.widget_metadata[button.id].callback()
        button.click()
        self.run()
