"""Models whose embeddings are kept on disk, so that a benchmark pays for each only once."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ref_memory_ros.core.interfaces import (
    Detector,
    InstanceEncoder,
    PictureEncoder,
    Segmenter,
    TextEncoder,
)
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.tagging import TaggerName, TextTagger
from ref_memory_ros.core.types import Floats, Picture
from ref_memory_ros.models.encoders import padding, sentences, siglip
from ref_memory_ros.models.engines import int8
from ref_memory_ros.models.hub import default_cache
from ref_memory_ros.models.loader import Models


class CachedEncoder:
    """A text or picture encoder that looks each embedding up before it computes it.

    Args:
        database: An open database with the `embeddings` table that `CachedModels` creates.
        name: The model's name.
        variant: Whatever else changes the embeddings, such as the runtime. It is part of each key.
        load: Gives the real encoder. It is called only when an embedding is missing.
    """

    def __init__(
        self, database: sqlite3.Connection, name: str, variant: str, load: Callable[[], Any]
    ) -> None:
        self.name = name
        self._database = database
        self._prefix = f"{name} {variant} ".encode()
        self._load = load

    def embed(self, items: Sequence[str] | Sequence[Picture]) -> Floats:
        """One float32 row for each text or picture. Those that had to be computed are stored."""
        keys = [self._key(item) for item in items]
        rows = {key: self._read(key) for key in keys}
        missing = {key: item for key, item in zip(keys, items, strict=True) if rows[key] is None}
        if missing:
            made = self._load().embed(list(missing.values())).astype("<f4")
            new = {key: row.tobytes() for key, row in zip(missing, made, strict=True)}
            with self._database:
                self._database.executemany("REPLACE INTO embeddings VALUES (?, ?)", new.items())
            rows |= new
        return np.array([np.frombuffer(rows[key] or b"", "<f4") for key in keys])

    def _key(self, item: str | Picture) -> bytes:
        data = item.encode() if isinstance(item, str) else str(item.shape).encode() + item.tobytes()
        return hashlib.sha256(self._prefix + data).digest()

    def _read(self, key: bytes) -> bytes | None:
        row = self._database.execute(
            "SELECT vector FROM embeddings WHERE key = ?", [key]
        ).fetchone()
        return row[0] if row else None


class CachedModels:
    """A `ModelSet` whose picture, caption and sentence embeddings are kept in SQLite.

    Args:
        settings: Chooses the models and their runtime.
        folder: Where `embeddings.db` is kept. The default is the package's cache folder.
    """

    def __init__(self, settings: Settings, folder: Path | None = None) -> None:
        folder = (folder or default_cache()).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        self._models = Models(settings)
        self._database = sqlite3.connect(folder / "embeddings.db", timeout=60)
        self._database.executescript(
            "PRAGMA synchronous = OFF;"
            "CREATE TABLE IF NOT EXISTS embeddings (key BLOB PRIMARY KEY, vector BLOB);"
        )

    def cached(self, name: str, load: Callable[[], Any]) -> CachedEncoder:
        """Put the cache in front of the encoder called `name`, which `load` gives when needed."""
        return CachedEncoder(self._database, name, self._variant, load)

    @cached_property
    def _variant(self) -> str:
        fitted = b"".join(each.read_bytes() for each in (int8.CALIBRATION, padding.SHIPPED))
        return f"{self._models.runtime} {hashlib.sha256(fitted).hexdigest()}"

    def detector(self) -> Detector | None:
        """The detector, which is not cached, or None if the settings ask for none."""
        return self._models.detector()

    def segmenter(self) -> Segmenter | None:
        """The segmenter, which is not cached, or None if the settings ask for none."""
        return self._models.segmenter()

    def pictures(self) -> PictureEncoder:
        """SigLIP2's picture encoder, behind the cache."""
        exact = str(replace(self._models.runtime, int8=False))
        return CachedEncoder(self._database, siglip.NAME, exact, self._models.pictures)

    def crops(self) -> PictureEncoder:
        """The encoder for the things that a camera sees, behind the cache."""
        return self.cached(siglip.NAME, self._models.crops)

    def instances(self) -> InstanceEncoder:
        """The encoder for re-identification, which is not cached."""
        return self._models.instances()

    def captions(self) -> TextEncoder:
        """SigLIP2's text encoder, behind the cache."""
        return self.cached(siglip.NAME, self._models.captions)

    def foreign_captions(self) -> TextEncoder:
        """The same for other languages, which is not cached."""
        return self._models.foreign_captions()

    def sentences(self) -> TextEncoder:
        """The sentence encoder, behind the cache."""
        return self.cached(sentences.NAME, self._models.sentences)

    def multilingual(self) -> TextEncoder:
        """The multilingual encoder, which is not cached."""
        return self._models.multilingual()

    def tagger(self, name: TaggerName) -> TextTagger:
        """A shipped tagger, which is not cached."""
        return self._models.tagger(name)
