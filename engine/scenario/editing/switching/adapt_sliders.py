"""Which of a scenario's sliders still work after a switch."""

import re

from ....notation.errors import quote
from ...model.queues import Queue
from ...model.scenario import Scenario, Slider
from ..paths import slider_problem
from ..set_aside import SetAside, position_among_all
from ..update_references import renumber, users_by_position
from .progress import Progress

_MOST_SLIDERS = Scenario.model_fields["sliders"].metadata[0].max_length


def keep_working_sliders(progress: Progress, sliders: list[Slider], earlier: SetAside) -> None:
    """Sets aside the sliders that the switch breaks. One that was broken before is unfinished, and stays."""
    before = progress.before
    in_use = {position_among_all(place, list(earlier.sliders)): each for place, each in enumerate(before.sliders)}
    kept: dict[int, Slider] = {}
    for place in sorted(range(len(sliders)), key=lambda place: place not in in_use):
        slider = _renumbered(sliders[place], list(progress.aside.get("actions", ())))
        is_unfinished = place in in_use and slider_problem(before, in_use[place])
        if slider and progress.aside["translation"] and _is_another_systems(progress.scenario, slider):
            if place in in_use:
                progress.changes.append(f"The slider {quote(slider.label)} was set aside, because it would do nothing.")
        elif slider and (is_unfinished or not slider_problem(progress.scenario, slider)) and len(kept) < _MOST_SLIDERS:
            kept[place] = slider
        elif place in in_use:
            label = quote(sliders[place].label)
            progress.changes.append(f"The slider {label} was set aside, because its values would now be refused.")
    progress.aside["sliders"] = {place: slider for place, slider in enumerate(sliders) if place not in kept}
    progress.update(sliders=tuple(kept[place] for place in sorted(kept)))


def _is_another_systems(scenario: Scenario, slider: Slider) -> bool:
    """Whether it sets a field of a queue, or of admission, that is not read."""
    match = re.match(r"(?:scheduler\.queues\[.*?\]|(admission))\.(\w+)", slider.path)
    field = match and (type(scenario.admission) if match[1] else Queue).model_fields.get(match[2])
    return bool(field and not scenario.reads(field))


def _renumbered(slider: Slider, actions_set_aside: list[int]) -> Slider | None:
    """A slider picks an action by its position. `None` if its action is set aside."""
    data = {"sliders": [slider.model_dump(mode="json")]}
    if any(users_by_position(data, ("actions", place)) for place in actions_set_aside):
        return None
    renumber(data, ("actions",), lambda place: place - sum(gone < place for gone in actions_set_aside))
    return Slider.model_validate(data["sliders"][0])
