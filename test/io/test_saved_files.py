"""Episodes and exports as editors and shells save them."""

import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from ref_memory_ros.benchmarks.common.episodes import read_episodes
from ref_memory_ros.benchmarks.dialogue.dataset import read_dialogues
from ref_memory_ros.cli.memory import app
from ref_memory_ros.core.errors import InputError

SAVINGS = [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
EPISODE = {
    "id": 7,
    "image_size": [640.0, 480],
    "objects": [
        {"id": 1, "image": "my photos\\a.jpg", "box": [0, 0, 9, 9.5]},
        {"id": "2", "image": "~/b.jpg"},
    ],
    "turns": [{"text": "the caf\u00e9 cup", "target": 2}],
}


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "my data").mkdir()
    return tmp_path


@pytest.mark.parametrize(("encoding", "newline"), SAVINGS)
@pytest.mark.parametrize("read", [read_episodes, read_dialogues])
def test_episodes_are_read_however_they_were_saved(home, read, encoding, newline):
    text = 2 * (json.dumps(EPISODE, ensure_ascii=False) + "\n\n")
    (home / "my data/episodes.jsonl").write_text(text, encoding, newline=newline)
    _, episode = read(Path("~/my data"))
    assert [each.image for each in episode.objects] == ["my photos/a.jpg", f"{home}/b.jpg"]
    assert (episode.turns[0].text, episode.turns[0].target) == ("the café cup", "2")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (json.dumps(EPISODE, indent=2).encode(), "one whole JSON object"),
        (json.dumps([EPISODE]).encode(), "one whole JSON object"),
        (json.dumps(EPISODE, ensure_ascii=False).encode("cp1252"), "Save it as UTF-8"),
        (b"\n" + json.dumps(EPISODE | {"turns": [{}]}).encode(), "line 2, turns.0.text"),
        (b"\xef\xbb\xbf\r\n", "empty"),
    ],
)
def test_episodes_that_cannot_be_read_name_the_cause(tmp_path, data, cause):
    (tmp_path / "episodes.jsonl").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_episodes(tmp_path)
    with pytest.raises(InputError, match="Name the folder"):
        read_episodes(tmp_path / "episodes.jsonl")


@pytest.mark.parametrize(("encoding", "newline"), SAVINGS)
def test_an_export_is_imported_after_an_editor_has_saved_it(home, encoding, newline):
    def memory(*words):
        return CliRunner().invoke(app, words, catch_exceptions=False).stdout

    shutil.copy(Path(__file__).parents[1] / "memory/format-1.db", home / "my data/old.db")
    export = memory("export", "--memory", "~/my data/old.db")
    # JavaScript tools write 1 for 1.0, and spreadsheets 1.0 for 1.
    edited = json.loads(
        export, parse_int=float, parse_float=lambda n: json.loads(n.removesuffix(".0"))
    )
    text = json.dumps(edited, indent=1, ensure_ascii=False)
    (home / "my data/my export.json").write_text(text, encoding, newline=newline)
    memory("import", "~/my data/my export.json", "--memory", "~/my data/new.db")
    assert memory("export", "--memory", "~/my data/new.db") == export
