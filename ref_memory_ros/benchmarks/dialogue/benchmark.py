"""Reference resolution in dialogue: ours, and the baselines of Willemsen et al. (2023)."""

import logging
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from typing import Any

from tqdm import tqdm

from ref_memory_ros.benchmarks.dialogue import paper_baselines
from ref_memory_ros.benchmarks.dialogue.dataset import Dialogue, read_dialogues
from ref_memory_ros.benchmarks.dialogue.metrics import Figures, retrieval, set_f1, text_similarity
from ref_memory_ros.benchmarks.dialogue.player import DialoguePlayer, Resolved, singles
from ref_memory_ros.benchmarks.grounding.vision_baseline import VisionRanker
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.interfaces import ModelSet
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.grounding.dialogue.belief_update import ANY_KIND
from ref_memory_ros.grounding.text_embeddings import TextVectors
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.language.transcript import WINDOWS, DialogueModels
from ref_memory_ros.models.dialogue.describer import SHIPPED_ADAPTER, fitted_on

log = logging.getLogger(__name__)

CANDIDATE_SETS = {"reduced": True, "full": False}
FEEDBACK = {"no_feedback": False, "taught": True}
_WRITTEN = ("mention", "substitution", "gpt2", "gpt3", "our_generator")

Runs = list[list[Resolved]]
"""The resolved mentions, in one list for each dialogue."""


def read_scored(folder: Path) -> list[Dialogue]:
    """Read the dialogues that have every picture, and that the shipped weights have not seen.

    Raises:
        InputError: `folder` cannot be read, or has no such dialogue with a mention of one object.
    """
    seen = fitted_on(SHIPPED_ADAPTER)
    scored = [
        each
        for each in read_dialogues(folder)
        if each.has_pictures and each.id not in seen and any(map(singles, each.turns))
    ]
    if not scored:
        raise InputError(
            f"{folder} has no dialogue to score. One needs an image for every object, turns with "
            "marked `mentions`, and must not be among those that the weights were trained on."
        )
    return scored


class DialogueBenchmark:
    """Scores how often the marked mentions of dialogues are resolved to the right object.

    Args:
        folder: Holds episodes.jsonl and its pictures.
        models: The encoders.
        generator: Dialogue models whose description generator is measured too, or None.

    Raises:
        InputError: The folder has no dialogue to score.
    """

    def __init__(self, folder: Path, models: ModelSet, generator: DialogueModels | None) -> None:
        self._folder, self._models, self._generator = folder.expanduser(), models, generator
        self._dialogues = read_scored(folder)
        self._captions = TextVectors(models.captions())
        self._vision = VisionRanker(self._captions)

    def run(self, baselines: bool = True) -> dict[str, Any]:
        """Play every dialogue under each condition, and give the figures for `dialogue_tables`.

        With `baselines`, the paper's ways to describe a mention are measured as well.
        """
        runs = {
            (candidates, feedback): self._play(reduced, taught)
            for candidates, reduced in _progress(CANDIDATE_SETS.items(), "Session")
            for feedback, taught in FEEDBACK.items()
        }
        session = {c: {f: _summary(runs[c, f]) for f in FEEDBACK} for c in CANDIDATE_SETS}
        figures = {
            "dialogues": len(self._dialogues),
            "mentions": sum(map(len, runs["reduced", "taught"])),
            "accuracy": {name: session["reduced"][name]["accuracy"] for name in FEEDBACK},
            "session": session,
            **self._mention_finding(),
        }
        if self._generator:
            figures["session_with_generator"] = {
                c: {f: _summary(self._play(r, t, self._generator)) for f, t in FEEDBACK.items()}
                for c, r in _progress(CANDIDATE_SETS.items(), "Session with the generator")
            }
        if baselines:
            figures |= self._baselines({c: runs[c, "no_feedback"] for c in CANDIDATE_SETS})
        return figures

    def _player(
        self,
        dialogue: Dialogue,
        ranker: VisionRanker | None = None,
        models: DialogueModels | None = None,
    ) -> DialoguePlayer:
        return DialoguePlayer(self._folder, dialogue, self._models, Settings(), ranker, models)

    def _play(self, reduced: bool, taught: bool, models: DialogueModels | None = None) -> Runs:
        runs = []
        for dialogue in self._dialogues:
            with self._player(dialogue, models=models) as player:
                runs.append(list(player.play(reduced, taught)))
        return runs

    def _mention_finding(self) -> dict[str, Figures]:
        """Score with no spans given and no feedback. A mention counts only if its span is exact."""
        spans, right, groups = [], [], []
        for dialogue in _progress(self._dialogues, "Finding mentions"):
            with self._player(dialogue) as player:
                for turn in dialogue.turns:
                    found = player.session.ground_all(
                        turn.text, turn.speaker, player.among(turn, True)
                    )
                    by_span = {each.span: each for each in found}
                    spans.append((by_span.keys(), [each.span for each in turn.mentions]))
                    for marked in turn.mentions:
                        true, ours = (
                            [player.ids[t] for t in marked.targets],
                            by_span.get(marked.span),
                        )
                        if len(true) > 1:
                            groups.append((ours.object_ids if ours else (), true))
                        else:
                            best = [each for each, _ in ours.answer.ranking[:1]] if ours else []
                            right.append(best == true)
        return {
            "spans": set_f1(spans) | {"count": sum(len(true) for _, true in spans)},
            "plurals": set_f1(groups) | {"count": len(groups)},
            "found_and_resolved": {"accuracy": fmean(right)},
        }

    def _baselines(self, chains: dict[str, Runs]) -> dict[str, Any]:
        """`descriptions[method][candidates][window]` and `text[method][window]`."""
        ranks: dict[tuple[str, str, int], list[int | None]] = {}
        texts: dict[tuple[str, int], list[tuple[str, str]]] = {}
        for index, dialogue in enumerate(self._dialogues):
            with self._player(dialogue, self._vision) as player:
                rows = [
                    (method, candidates, window, made)
                    for candidates in CANDIDATE_SETS
                    for window in WINDOWS
                    for method, made in self._describe(player, chains[candidates][index], window)
                ]
                for method, candidates, window, made in _progress(rows, "Baselines"):
                    self._captions.prepare(parse_mention(text).phrase for text in made)
                    resolved = player.retrieve(made, CANDIDATE_SETS[candidates])
                    ranks.setdefault((method, candidates, window), []).extend(
                        each.rank for each in resolved
                    )
                    gold = paper_baselines.by_authors(dialogue, "gt_manual", window)
                    if gold and method in _WRITTEN and candidates == "reduced":
                        texts.setdefault((method, window), []).extend(zip(made, gold, strict=True))
        descriptions: dict[str, Any] = {}
        for (method, candidates, window), found in ranks.items():
            by_window = descriptions.setdefault(method, {}).setdefault(candidates, {})
            by_window[str(window)] = retrieval(found)
        return {"descriptions": descriptions, "text": self._text_figures(texts)}

    def _describe(
        self, player: DialoguePlayer, resolved: Sequence[Resolved], window: int
    ) -> Iterator[tuple[str, Sequence[str]]]:
        for method in paper_baselines.AUTHORS:
            if given := paper_baselines.by_authors(player.dialogue, method, window):
                yield method, given
        yield "our_substitution", paper_baselines.substituted(player.dialogue)
        yield "our_chain", [paper_baselines.chain_form(each, window) for each in resolved]
        yield "our_set", [paper_baselines.set_form(each, window) for each in resolved]
        if describer := self._generator and self._generator.describer():
            kinds = {player.session.traits(each).kind for each in player.ids.values()}
            kind = kinds.pop() if len(kinds) == 1 else ANY_KIND
            yield (
                "our_generator",
                paper_baselines.generated(player.dialogue, describer, window, kind),
            )

    def _text_figures(self, texts: dict[tuple[str, int], list[tuple[str, str]]]) -> dict[str, Any]:
        if not (find_spec("sacrebleu") and find_spec("rouge_score")):
            log.warning("Text metrics are left out. They need: pip install sacrebleu rouge-score")
            return {}
        figures: dict[str, Any] = {}
        for (method, window), pairs in texts.items():
            made, gold = zip(*pairs, strict=True)
            similarity = text_similarity(made, gold, self._models.sentences())
            figures.setdefault(method, {})[str(window)] = similarity
        return figures


def _summary(runs: Runs) -> dict[str, Any]:
    everything = [each for run in runs for each in run]
    return retrieval([each.rank for each in everything]) | {
        "acted": fmean(each.acted for each in everything),
        "acted_wrongly": fmean(each.acted and each.rank != 1 for each in everything),
        "accuracy_by_dialogue": [fmean(each.rank == 1 for each in run) for run in runs],
    }


def _progress(items: Any, what: str) -> Any:
    return tqdm(items, what, leave=False, disable=None)
