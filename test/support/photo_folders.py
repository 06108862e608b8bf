"""A tiny folder of photos of real things."""

import json

import skimage.data
from PIL import Image

PHOTOS = {"cat": skimage.data.chelsea, "cup": skimage.data.coffee, "rocket": skimage.data.rocket}


def write_photos(folder):
    """Three cuttings of each of three real photos, in photos.jsonl and in instances.jsonl."""
    views, instances = [], []
    for name, photo in PHOTOS.items():
        files = [f"{name} {cut}.jpg" for cut in range(3)]
        for cut, file in enumerate(files):
            Image.fromarray(photo()[10 * cut :, 25 * cut :]).save(folder / file)
        views += [{"image": file, "instance": name, "category": name} for file in files]
        instances.append({"id": name, "images": files})
    for file, lines in (("photos.jsonl", views), ("instances.jsonl", instances)):
        (folder / file).write_text("\n".join(map(json.dumps, lines)))
    return folder
