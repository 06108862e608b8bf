"""Says in plain English why the robot takes the words of a command as it does."""

from ref_memory_ros.console.memory_view import MemoryView
from ref_memory_ros.console.records import Explanation, Reason
from ref_memory_ros.grounding.dialogue.command import Command
from ref_memory_ros.grounding.ranker import ECHO
from ref_memory_ros.grounding.types import Evidence
from ref_memory_ros.language.references.cues import points_back
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.memory.records import ParsedExpression
from ref_memory_ros.session import Session

_MOST_REASONS = 20
_CLOSE = 0.7
"""A thing with at least this share of another's chance fits about as well."""


class Explainer:
    """Explains one command against the memory as it is now, so nothing forgotten shows.

    Args:
        session: Holds the memory.
        view: Gives the objects' titles.
        command: What is explained.
    """

    def __init__(self, session: Session, view: MemoryView, command: Command) -> None:
        self._session, self._view, self._command = session, view, command
        self._answer, self._inventory = command.answer, session.inventory
        self._mention = parse_mention(command.answer.text, command.speaker)

    def explanation(self) -> Explanation:
        """The outcome in a sentence or two and, if things were ranked, a reason for each."""
        ranking = [each for each in self._answer.ranking if each[0] in self._inventory]
        if points_back(self._answer.text):
            return Explanation(self._command.words, self._summary())
        reasons = [self._reason(*each) for each in ranking[:_MOST_REASONS]]
        summary = self._summary()
        if reasons and not self._session.description(self._answer.text).is_plain:
            summary += " The words say where it stands, so its place counted too."
        return Explanation(self._command.words, summary, reasons)

    def _summary(self) -> str:
        answer, meant_id = self._answer, self._command.object_id
        if meant_id is None:
            return self._why_open()
        if meant_id not in self._inventory:
            return "The thing that the robot chose has since been forgotten or merged."
        thing = self._called(meant_id)
        if meant_id != answer.object_id:
            said = self._same_words(meant_id)
            learned = " and has learned that" * any(each.origin == "taught" for each in said)
            before = "" if points_back(answer.text) else " The chances are from before that."
            return f"The robot was told that this means {thing}{learned}.{before}"
        if not points_back(answer.text):
            return f"The robot takes this to mean {thing}."
        return f"This means {thing}, which was pointed out or was already being talked about."

    def _why_open(self) -> str:
        answer = self._answer
        if self._command.rejected:
            return "Someone said no to the robot's guess, so it waits to be shown the right thing."
        if answer.last_seen:
            return "The thing that has this name is not in view."
        if not answer.ranking:
            return "Nothing was in view."
        if answer.status == "not_found":
            return "Nothing in view fits well enough. The chances assume that something does."
        if answer.doubts_identity:
            return "The robot knows this name, but is not sure which thing in view has it."
        return "No one thing stands out enough, so the robot asks."

    def _reason(self, object_id: int, probability: float) -> Reason:
        evidence = self._answer.evidence.get(object_id, Evidence())
        history = self._inventory.expressions(object_id)
        same = [it for it in history if it.text == evidence.recalled and it.origin != "denied"]
        recalled = max(same, key=lambda said: said.origin == "taught", default=None)
        text = self._from_people(object_id, recalled) or self._from_rank(
            object_id, probability, recalled if evidence.memory > ECHO else None
        )
        memory, words = (evidence.memory, recalled.written) if recalled else (0.0, "")
        return Reason(object_id, probability, evidence.visual, memory, words, text)

    def _from_people(self, object_id: int, recalled: ParsedExpression | None) -> str:
        """What people have said of these very words overrules all else."""
        if object_id in self._command.rejected:
            return "Someone has ruled it out."
        if any(said.origin == "denied" for said in self._same_words(object_id)):
            return "The robot has been told that these words do not mean it."
        if recalled and recalled.is_name and recalled.mention.same_name(self._mention):
            return f"{_history(recalled)}."
        return ""

    def _from_rank(self, object_id: int, probability: float, alike: ParsedExpression | None) -> str:
        """A cosine is only a part of a chance, so it is cited only where the two agree."""
        rivals = [chance for each, chance in self._answer.ranking if each != object_id]
        if not rivals:
            return "There was nothing else to choose from."
        if probability < _CLOSE * max(rivals):
            return "It fits the words less well."
        if max(rivals) >= _CLOSE * probability:
            return "It fits the words about as well as another thing."
        if alike:
            is_same = alike.mention.same_name(self._mention)
            return (
                f"It fits best. {_history(alike)}{', which is like these words' * (not is_same)}."
            )
        looks = {each: evidence.visual for each, evidence in self._answer.evidence.items()}
        if looks and looks.get(object_id) == max(looks.values()):
            return "Its picture fits the words best."
        return "It fits the words best."

    def _same_words(self, object_id: int) -> list[ParsedExpression]:
        history = self._inventory.expressions(object_id)
        return [said for said in history if said.mention.same_name(self._mention)]

    def _called(self, object_id: int) -> str:
        return f"the {self._view.description(object_id)} (object {object_id})"


def _history(said: ParsedExpression) -> str:
    if said.origin == "taught":
        return f'{said.speaker or "Someone"} taught it the name "{said.written}"'
    return f'It was asked for as "{said.written}" before'
