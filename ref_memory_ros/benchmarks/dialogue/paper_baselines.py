"""The ways in which Willemsen et al. (2023) turn a mention into a description."""

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from ref_memory_ros.benchmarks.dialogue.dataset import Dialogue
from ref_memory_ros.benchmarks.dialogue.player import Resolved, singles
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.text import words
from ref_memory_ros.language.references.cues import points_back
from ref_memory_ros.language.transcript import Describer, Excerpt, MentionFinder
from ref_memory_ros.models.dialogue.describer import adapter_path
from ref_memory_ros.models.dialogue.loader import LazyDialogueModels
from ref_memory_ros.models.engines.runtime import choose_runtime
from ref_memory_ros.models.hub import default_cache

AUTHORS = (
    *("mention", "substitution", "coref_chain", "coref_set"),
    *("gt_chain", "gt_set", "gt_manual", "gpt2", "gpt3"),
)


def by_authors(dialogue: Dialogue, method: str, window: int) -> list[str] | None:
    """The paper's own description of each mention of one object, by `method` and `window`.

    The result is None unless the data has one for every such mention.
    """
    given = [each.descriptions for turn in dialogue.turns for each in singles(turn)]
    texts = [each.get(f"{method}_{window}", each.get(method, "")).strip() for each in given]
    return texts if all(texts) else None


def substituted(dialogue: Dialogue) -> list[str]:
    """The words of each mention of one object, or the previous result if it only points back."""
    texts: list[str] = []
    for turn in dialogue.turns:
        for each in singles(turn):
            mention = turn.text[each.start : each.end]
            texts.append(texts[-1] if texts and points_back(mention) else mention)
    return texts


def chain_form(resolved: Resolved, window: int) -> str:
    """Join the mentions in a coreference chain that are at most `window` messages old."""
    now, _ = resolved.chain[-1]
    return " ".join(text for number, text in resolved.chain if now - number <= window)


def set_form(resolved: Resolved, window: int) -> str:
    """The words of `chain_form`, each only once."""
    chain = chain_form(resolved, window)
    return " ".join(dict.fromkeys(words(chain))) or chain


def generated(dialogue: Dialogue, describer: Describer, window: int, kind: str) -> Sequence[str]:
    """Have `describer` write a description for each mention of one object.

    It reads `window` earlier messages, and is told that the things are of the noun `kind`.
    """
    excerpts = dialogue.excerpts(window, kind)
    return [describer.describe(excerpt) for excerpt, each in excerpts if len(each.targets) == 1]


class CachedDescriptions:
    """Dialogue models whose descriptions are kept on disk, by adapter, precision and prompt.

    Args:
        settings: Its `describer` names the adapter.
        folder: Where `descriptions.db` is kept. The default is the package's cache folder.
    """

    def __init__(self, settings: Settings, folder: Path | None = None) -> None:
        self._models = LazyDialogueModels(settings)
        dtype = choose_runtime(settings).dtype
        adapter = adapter_path(settings.describer).read_bytes()
        self._prefix = hashlib.sha256(adapter + str(dtype).encode()).hexdigest()
        self._path = (folder or default_cache()) / "descriptions.db"
        self._path.parent.mkdir(parents=True, exist_ok=True)

    def finder(self) -> MentionFinder:
        """The mention finder, which is not cached."""
        return self._models.finder()

    def describer(self) -> Describer:
        """This object, which describes through the cache."""
        return self

    def describe(self, excerpt: Excerpt) -> str:
        """The stored description of the excerpt's mention, which is generated if it is missing."""
        key = self._prefix + excerpt.prompt()
        with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS made (key TEXT PRIMARY KEY, text TEXT)")
            if row := database.execute("SELECT text FROM made WHERE key = ?", [key]).fetchone():
                return str(row[0])
            describer = self._models.describer()
            assert describer is not None
            text = describer.describe(excerpt)
            database.execute("REPLACE INTO made VALUES (?, ?)", [key, text])
            return text
