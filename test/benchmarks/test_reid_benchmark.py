import json

import pytest
from commands import run
from episode_folders import keep_caches_in
from photo_folders import write_photos


@pytest.mark.slow
def test_photos_are_known_again_by_odds_that_were_fitted_on_other_things(tmp_path, monkeypatch):
    keep_caches_in(tmp_path, monkeypatch)
    folder = write_photos(tmp_path)
    figures = json.loads(run("benchmark", "reid", "--data", folder, "--json"))["one_photo"]
    assert figures == {"queries": 18, "top1": 1, "recognised_rate": 1, "stranger_rate": 0}
