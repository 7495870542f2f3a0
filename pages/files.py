"""The Files page."""

from pages.widgets.shell import start_page

start_page("Files")
