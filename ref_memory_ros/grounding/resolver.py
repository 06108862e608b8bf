"""Takes one mention to an answer: gathers the candidates, has them ranked, and decides."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from ref_memory_ros.core.interfaces import ModelSet
from ref_memory_ros.core.mention import Mention
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.types import CONTEXT, DETAILS, Floats, Picture, Place
from ref_memory_ros.grounding.dialogue.discourse import Discourse
from ref_memory_ros.grounding.dialogue.state import DialogueState
from ref_memory_ros.grounding.policy import decide, match
from ref_memory_ros.grounding.ranker import ECHO, FusedRanker
from ref_memory_ros.grounding.scores.glossary import Looks, shipped_glossary
from ref_memory_ros.grounding.scores.spatial import layout_if_needed, same_layout
from ref_memory_ros.grounding.scores.vocabulary import is_generic
from ref_memory_ros.grounding.text_embeddings import TextVectors
from ref_memory_ros.grounding.types import Answer, Candidate, Evidence, Match, Ranker, Request
from ref_memory_ros.grounding.uncertain_names import UncertainNames
from ref_memory_ros.grounding.weights import shipped_weights
from ref_memory_ros.identity.model import COLOURS
from ref_memory_ros.language.object_descriptions import Traits
from ref_memory_ros.language.references.cues import points_back
from ref_memory_ros.language.references.description_parser import DescriptionParser
from ref_memory_ros.language.references.relations import Description
from ref_memory_ros.language.transcript import DialogueModels, Span
from ref_memory_ros.memory.corrections import Asked
from ref_memory_ros.memory.memory import Memory


class Resolver:
    """Grounds mentions in a memory. It loads no model until one is needed, and stores no words.

    Args:
        memory: The objects, and what has been said of them.
        settings: The session's settings.
        models: Gives the text encoders.
        dialogue_models: Gives the models that find and describe mentions.
        embed_photo: Embeds the thumbnail of a stored view that lacks the present encoder's
            embedding.
        ranker: Replaces the default ranker, unless it is None.
        clock: Gives the time in seconds.

    Attributes:
        dialogue: What "it", "the last command" and "continue" refer to.
        discourse: Which object each mention of the dialogue is believed to have meant.
    """

    def __init__(
        self,
        memory: Memory,
        settings: Settings,
        models: ModelSet,
        dialogue_models: DialogueModels,
        embed_photo: Callable[[Picture], Mapping[str, Floats]],
        ranker: Ranker | None,
        clock: Callable[[], float],
    ) -> None:
        self._memory = memory
        self._settings = settings
        self._models = models
        self._embed_photo = embed_photo
        self._given_ranker = ranker
        is_facing = {"camera": False, "facing": True}.get(settings.viewpoint)
        self.dialogue = DialogueState(settings.context_timeout_s, is_facing, clock)
        self.discourse = Discourse(
            settings, dialogue_models, lambda: self._ranker, lambda: self.texts, clock
        )

    @cached_property
    def texts(self) -> tuple[TextVectors, TextVectors]:
        """The caption and the sentence encoder, each with its cache. The first use loads them."""
        captions = TextVectors(self._models.captions(), shipped_glossary().known_captions)
        return captions, TextVectors(self._models.sentences())

    @cached_property
    def _ranker(self) -> Ranker:
        return self._given_ranker or FusedRanker(*self.texts, self._parser, shipped_weights())

    @cached_property
    def _parser(self) -> DescriptionParser:
        return DescriptionParser(self._models.tagger("descriptions"))

    def resolve(
        self,
        mention: Mention,
        speaker: str,
        among: Iterable[int] | None,
        message: str,
        span: Span | None,
    ) -> tuple[Answer, Asked]:
        """Work out which object a mention means, and move the dialogue on.

        Args:
            mention: The parsed referring expression.
            speaker: Who said it.
            among: The IDs of the candidates. None: what is in view, and what has been added.
            message: The whole text that holds the mention.
            span: The mention's start and end in `message`, in characters. None: all of it.

        Returns:
            The answer, and what a correction will need to know of it.

        Raises:
            UnknownIdError: An object of `among` does not exist.
        """
        memory = self._memory
        places = memory.scene.places(None if among is None else map(memory.known, among))
        focus = self.dialogue.focus_for(mention)
        answer = Answer(memory.corrections.next_id(), mention.text, "not_found", [])
        layout = layout_if_needed(self.description(mention), places)
        bearer_id = None if self._settings.vision_only else memory.expressions.last_bearer(mention)
        by_name = layout is None and self._may_be_a_name(mention, bearer_id)
        bearers = memory.expressions.bearers(mention) if by_name else []
        uncertain = UncertainNames(
            places if by_name else {}, memory.registry.doubts, memory.expressions, mention
        )
        if ranked := places | uncertain.stand_ins:
            side = self.dialogue.side_of(speaker)
            request = Request(mention, speaker, self._candidates(ranked), focus, side)
            scores = self.discourse.rank(request, message, span)
            answer = decide(answer, request, scores, self._settings)
        if bearer_id and not self._means_a_candidate(mention, ranked, answer):
            last_seen = memory.registry.sighting(bearer_id)
            answer = replace(answer, status="not_found", last_seen=last_seen)
        if by_name and answer.ranking:
            bearers = bearers or _recalled(answer, uncertain)
            answer = _resolve_doubts(answer, uncertain, bearers)
        self.dialogue.focus_on(answer.object_id)
        self.discourse.settle(answer)
        is_pointer, names = points_back(mention.text), bearers if by_name else None
        return answer, Asked(mention.text, speaker, layout, answer.object_id, names, is_pointer)

    def match(self, mention: Mention, speaker: str, among: Iterable[int]) -> Match:
        """Which of `among` a description is true of. It uses no memory, and changes nothing."""
        if not (places := self._memory.scene.places(among)):
            return Match()
        if not mention.content:  # "How many things are there?"
            return Match(dict.fromkeys(places, 1.0), list(places))
        candidates = [replace(each, history=()) for each in self._candidates(places)]
        request = Request(mention, speaker, candidates, None, self.dialogue.side_of(speaker))
        return match(request, self._ranker.rank(request), self._settings)

    def description(self, mention: Mention) -> Description:
        """The parts of a mention: what the thing looks like, and where it stands."""
        return self._parser.parse(mention.phrase)

    def traits(self, object_id: int) -> Traits:
        """What the robot can say of an object: its newest name, its colour, kind and place."""
        embedding, histogram = self._looks(object_id)
        looks = Looks(embedding[None], None if histogram is None else histogram[None])
        place = self._memory.scene.places([object_id])[object_id]
        names = () if self._settings.vision_only else self._memory.expressions.names(object_id)
        name = names[0].mention.shared_form if names else ""
        return Traits(name, *shipped_glossary().words_for(looks), place)

    def _may_be_a_name(self, mention: Mention, bearer_id: int | None) -> bool:
        """False if the words point back, or were never taught and fit any thing of the kind."""
        if self._settings.vision_only or mention.is_pronoun:
            return False
        return bearer_id is not None or not is_generic(mention)

    def _means_a_candidate(self, mention: Mention, ids: Iterable[int], answer: Answer) -> bool:
        """Whether a taught name can mean one of `ids`, and not something that is out of view."""
        if any(self._memory.expressions.history(each).bears(mention) for each in ids):
            return True
        return is_generic(mention) and answer.status != "not_found"

    def _looks(self, object_id: int) -> tuple[Floats, Floats | None]:
        """An object's embedding in the caption space and, if a camera saw it, its histogram.

        A small thing is blurred in any one view, so the views of all that it may be are averaged.
        """
        name, registry = self.texts[0].name, self._memory.registry
        if registry.looks(object_id).keys().isdisjoint({name, name + CONTEXT}):
            self._memory.maintenance.refresh_views([name], self._embed_photo)
        looks = registry.looks(object_id)
        if name + CONTEXT not in looks or (name in looks and object_id not in registry.tracks):
            return looks[name], None
        total = np.array(looks[name + CONTEXT], float)
        for each, chance in registry.doubts.chances(object_id).items():
            views = (
                view.embeddings for view in registry.scorer.gallery.of(each) if not view.partial
            )
            # Steeply, or the many views of a doubtful object outweigh what is there to see.
            total += chance**6 * sum(view.get(name + CONTEXT, 0.0) for view in views)
        return total / np.linalg.norm(total), looks.get(COLOURS)

    def _candidates(self, places: Mapping[int, Place]) -> list[Candidate]:
        is_current = partial(same_layout, now={key: place.box for key, place in places.items()})
        encoders = [self._models.sentences()]
        name, candidates = self.texts[0].name, []
        for object_id, place in places.items():
            looks, colours = self._looks(object_id)
            details = self._memory.registry.looks(object_id).get(name + DETAILS)
            said = (
                ()
                if self._settings.vision_only
                else self._memory.expressions.embedded(object_id, encoders).holding(is_current)
            )
            candidates.append(Candidate(object_id, looks, place, said, details, colours))
        return candidates


def _recalled(answer: Answer, uncertain: UncertainNames) -> list[int]:
    """The likeliest object in a list, if it leads for having been called something like this."""
    first = answer.ranking[0][0]
    is_recalled = first == answer.object_id and answer.evidence.get(first, Evidence()).memory > ECHO
    return [first] if is_recalled or first in uncertain.stand_ins else []


def _resolve_doubts(answer: Answer, uncertain: UncertainNames, bearers: Sequence[int]) -> Answer:
    """Turn an answer about objects into one about the things in view, which asks if unsure."""
    if answer.status == "not_found" or not uncertain.concerns(bearers):
        return replace(answer, ranking=uncertain.without_stand_ins(answer.ranking))
    ranking, is_certain = uncertain.resolve(answer.ranking, bearers)
    if is_certain:
        return replace(answer, ranking=ranking)
    return replace(answer, ranking=ranking, status="ambiguous", doubts_identity=True)
