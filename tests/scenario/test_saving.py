import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from typer.testing import CliRunner

from engine import load_scenario, parse_scenario, preset_names, with_settings
from engine.cli import app
from engine.notation.errors import ScenarioError
from engine.scenario.storing.files import load_preset
from engine.scenario.storing.gallery import TOPICS, saved_cards, shipped_cards
from engine.scenario.storing.saving import save_preset


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SCALESCOPE_PRESETS", str(tmp_path / "team" / "presets"))
    return tmp_path / "team" / "presets"


def named(name, seed=0):
    return with_settings(load_preset("gpu-preemption"), {"name": name, "seed": seed})


def test_every_shipped_preset_has_a_sentence_a_topic_and_a_title_of_its_own():
    cards = shipped_cards()
    assert all(card.sentence and card.topic in TOPICS for card in cards)
    assert len({card.title for card in cards}) == len(preset_names())


def test_the_commands_find_a_saved_preset_by_name(folder):
    assert save_preset(named("Our Team, 2nd try")) == folder / "our-team-2nd-try.yaml"
    runner = CliRunner()
    assert runner.invoke(app, ["run", "our-team-2nd-try"]).exit_code == 0
    assert "our-team-2nd-try" in runner.invoke(app, ["presets"]).stdout
    assert parse_scenario(runner.invoke(app, ["presets", "our-team-2nd-try"]).stdout) == named("Our Team, 2nd try")
    assert "Did you mean our-team-2nd-try?" in runner.invoke(app, ["run", "our-team-2nd"]).stderr


def test_a_name_from_a_visitor_never_reaches_a_saved_preset():
    save_preset(named("ours"))
    with pytest.raises(ScenarioError, match="no such preset"):
        load_preset("ours")


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("../../outside", "outside.yaml"),
        ("/a/b", "a-b.yaml"),
        ("..\\up", "up.yaml"),
        ("\uff0e\uff0e\uff0fwide", "wide.yaml"),
        (".git/config", "git-config.yaml"),
        ("Équipe 研究", "équipe-研究.yaml"),
        ("𠀀" * 100, f"{'𠀀' * 60}.yaml"),
    ],
)
def test_any_name_is_saved_inside_the_folder(name, file, folder, tmp_path):
    save_preset(named(name))
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [folder / file]
    assert load_scenario(folder / file).name == name


@pytest.mark.parametrize(("name", "message"), [("../", "needs a letter"), ("GPU preemption", "ships with Scalescope")])
def test_a_name_that_cannot_be_used_is_refused(name, message):
    with pytest.raises(ScenarioError, match=message):
        save_preset(named(name))


@pytest.mark.parametrize("file", ["ours.yaml", "Ours.yml", "ours.json"])
def test_a_preset_is_replaced_only_when_that_is_asked_for(file, folder):
    folder.mkdir(parents=True)
    (folder / file).write_text("kept")
    with pytest.raises(FileExistsError, match=file):
        save_preset(named("OURS"))
    assert (folder / file).read_text() == "kept"
    save_preset(named("OURS"), replace=True)
    assert (list(folder.iterdir()), load_scenario(folder / file)) == ([folder / file], named("OURS"))


def test_of_many_who_save_under_one_name_at_once_one_succeeds():
    def save(seed):
        with suppress(FileExistsError):
            save_preset(named("ours", seed))
            return seed

    with ThreadPoolExecutor(8) as threads:
        assert [seed for seed in threads.map(save, range(1, 9)) if seed] == [load_scenario("ours").seed]


def test_a_save_that_fails_half_way_leaves_the_old_file_and_no_other(folder, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    save_preset(named("ours", 1))
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(ScenarioError, match="No space left on device"):
        save_preset(named("ours", 2), replace=True)
    assert (list(folder.iterdir()), load_scenario("ours").seed) == ([folder / "ours.yaml"], 1)


def test_a_symbolic_link_is_neither_listed_nor_written_through(folder, tmp_path):
    folder.mkdir(parents=True)
    (tmp_path / "outside").write_text("kept")
    (folder / "ours.yaml").symlink_to(tmp_path / "outside")
    assert saved_cards() == []
    save_preset(named("ours"), replace=True)
    assert (tmp_path / "outside").read_text() == "kept"


def test_a_saved_preset_keeps_its_name_when_a_release_ships_one_of_that_name(folder):
    save_preset(named("ours", 5)).rename(folder / "ray-burst.yaml")
    assert load_scenario("ray-burst").seed == 5


def test_the_gallery_follows_the_folder_and_says_what_is_wrong_with_a_file(folder):
    path = save_preset(named("ours"))
    assert [(card.title, card.problem) for card in saved_cards()] == [("ours", None)]
    path.write_text("name: ours\nseed: many\n")
    assert str(saved_cards()[0].problem).startswith("line 2, seed:")


@pytest.mark.parametrize("title", ["Our production cluster", "GPU preemption"])
def test_a_title_leads_to_the_file_that_has_it_whatever_that_is_called(title, folder):
    file = save_preset(named("ours")).rename(folder / "prod_v2.yml")
    save_preset(named(title), replace=True, file=file)
    with pytest.raises(FileExistsError, match="prod_v2"):
        save_preset(named(title, 1))
    assert save_preset(named(title, 1), replace=True) == file
    assert (list(folder.iterdir()), load_scenario(file).seed) == ([file], 1)
