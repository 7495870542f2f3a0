"""The Live page."""

from pages.widgets.live.page import show_live
from pages.widgets.shell import start_page

start_page("Live")
show_live()
