"""Tiny folders in the episode format, and a way to run commands on them."""

import json
import random

import skimage.data
from PIL import Image

from ref_memory_ros.cli.main import app

PHOTOS = {"cat": skimage.data.chelsea, "coffee": skimage.data.coffee, "rocket": skimage.data.rocket}
NICKNAMES = {"cat": "zorblat", "coffee": "quimby", "rocket": "fendral"}


def turn(text, target, speaker="A", **more):
    return {"text": text, "target": target, "speaker": speaker, **more}


def game(name, context, turns=None, speaker="A"):
    """Each photo is named three times: by kind, by kind and nickname, and by nickname alone."""
    turns = turns or [
        turn(form.format(kind=kind, name=nickname), kind, speaker)
        for form in ("the {kind}", "{name} the {kind}", "{name}")
        for kind, nickname in NICKNAMES.items()
    ]
    objects = [{"id": kind, "image": f"{kind}.png"} for kind in PHOTOS]
    return {"id": name, "context": context, "objects": objects, "turns": turns}


def write(folder, episodes):
    folder.mkdir(exist_ok=True)
    for kind, photo in PHOTOS.items():
        Image.fromarray(photo()[::3, ::3]).save(folder / f"{kind}.png")
    (folder / "episodes.jsonl").write_text("\n".join(map(json.dumps, episodes)))
    return folder


def games(folder):
    return write(folder, [game("one", "near"), game("two", "near"), game("three", "far")])


def text_scenes(count=60):
    """Two things of a kind, each described in three ways that all give its colour."""
    dice, scenes = random.Random(0), []
    for number in range(count):
        kind = dice.choice(["mug", "bowl", "chair", "horse", "truck", "pizza"])
        colours = dice.sample(["red", "green", "blue", "white"], 2)
        turns = [
            turn(form.format(colour=colour, kind=kind), colour, None)
            for colour in colours
            for form in ("{colour} {kind}", "the {kind} that is {colour}", "a big {colour} {kind}")
        ]
        objects = [{"id": colour} for colour in colours]
        scenes.append({"id": f"scene {number}", "objects": objects, "turns": turns})
    return scenes


def keep_caches_in(folder, monkeypatch):
    for module in ("benchmarks.common.embedding_cache", "training.roy.trainer"):
        monkeypatch.setattr(f"ref_memory_ros.{module}.default_cache", lambda: folder)


def run(*words):
    app([str(word) for word in words], standalone_mode=False)
