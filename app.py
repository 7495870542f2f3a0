"""The Simulate page, and the entry point of the dashboard."""

from pages.widgets.shell import start_page
from pages.widgets.simulate.page import show_simulation

start_page("Simulate")
show_simulation()
