"""The Queues page: the scheduler and its queue tree."""

from pages.widgets.editors.page import editor_page
from pages.widgets.editors.queues_tab import queues_tab
from pages.widgets.shell import start_page

start_page("Queues")
editor_page(
    "Queues",
    "An **ask** (a pod or a task) waits in a **queue** until the **scheduler** places it on a node. A queue may use no "
    "more than its **max**. While it is below its **guarantee**, it may **preempt** other queues' asks to get room.",
    note_paths=("scheduler", r"jobs\[.*\]\.queue$"),
    tabs={"Queues and scheduler": queues_tab},
)
