"""A tiny folder in the dialogue format."""

import json

import skimage.data
from PIL import Image


def turn(speaker, text, words, target, candidates=("cat", "cup"), gold=None):
    start, gold = text.index(words), gold or f"the {target}"
    descriptions = {"mention": words, "gt_manual_3": gold, "gt_manual_7": gold}
    mention = {"start": start, "end": start + len(words), "targets": [target]}
    mentions = [mention | {"descriptions": descriptions}]
    return {"speaker": speaker, "text": text, "candidates": candidates, "mentions": mentions}


TURNS = [
    {"speaker": "A", "text": "hello"},
    turn("A", "shall we take the cat?", "the cat", "cat"),
    turn("B", "yes, I like it", "it", "cat"),
    turn("A", "then the coffee cup", "the coffee cup", "cup"),
    turn("B", "I miss the cat", "the cat", "cat", ["cup"]),
]


def write_dialogue(folder, turns=TURNS):
    Image.fromarray(skimage.data.chelsea()).save(folder / "cat.png")
    Image.fromarray(skimage.data.coffee()).save(folder / "cup.png")
    objects = [{"id": name, "image": f"{name}.png"} for name in ("cat", "cup")]
    episode = {"id": "one", "objects": objects, "turns": turns}
    (folder / "episodes.jsonl").write_text(json.dumps(episode))
    return folder
