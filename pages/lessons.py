"""The Lessons page."""

from pages.widgets.lessons.page import show_lessons
from pages.widgets.shell import start_page

start_page("Lessons")
show_lessons()
