"""The Queues page: the scheduler and its queue tree."""

from pages.widgets.editors.page import editor_page
from pages.widgets.editors.queues_tab import queues_tab
from pages.widgets.shell import start_page

start_page("Queues")
editor_page(
    "Queues",
    "A {ask} waits in a **queue** until the **scheduler** places it on a node. A queue may use no "
    "more than its **max**. While it is below its **guarantee**, it may **preempt** other queues' {ask}s to get room.",
    note_paths=("scheduler", r"jobs\[.*\]\.queue$"),
    tabs={"Queues and scheduler": queues_tab},
)
