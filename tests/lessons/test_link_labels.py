from engine.lessons.files import for_link, parse_lesson


def test_a_lessons_link_keeps_only_the_imported_labels_that_it_names():
    lesson = parse_lesson("""
        title: Zones
        scenario:
          duration: 1m
          pools: [{name: n, resources: {cpu: 1}, labels: {zone: a, owner: ann}}]
          jobs: [{name: j}]
          imported_labels: [zone, owner]
        variants: {pinned: {label: Pinned, set: {"jobs[j].label_selector": {zone: a}}}}
        stops: [{title: One, at: 1m, text: Look.}]
    """)
    assert for_link(lesson).scenario.pools[0].labels == {"zone": "a"}
