"""The Files page: import and export."""

from pages.widgets.files.page import show_files
from pages.widgets.shell import start_page

start_page("Files")
show_files()
