from tests.pages.support import Editor


def test_a_property_shows_what_it_inherits_and_refuses_what_yunikorn_would_ignore():
    editor = Editor("queues")
    editor.toggle_queue("root")
    editor.set("Preemption delay", "10s")
    editor.toggle_queue("root.a")
    assert editor.input("Preemption delay").placeholder == "10s (inherited)"
    editor.set("Preemption delay", "10")
    assert 'YuniKorn would ignore "10". Use a duration' in editor.errors[0]
    editor.set("Preemption policy", "fence")
    assert editor.scenario.queue_tree()["root.a"].properties == {"preemption.policy": "fence"}
