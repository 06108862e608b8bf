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
_ALIKE = 0.01
"""Two pictures whose cosines with the words are this close fit them equally well."""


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
        return "The words do not single out one thing, so the robot asks."

    def _reason(self, object_id: int, probability: float) -> Reason:
        evidence = self._answer.evidence.get(object_id, Evidence())
        history = self._inventory.expressions(object_id)
        same = [it for it in history if it.text == evidence.recalled and it.origin != "denied"]
        recalled = max(same, key=lambda said: said.origin == "taught", default=None)
        text = self._from_memory(object_id, evidence, recalled) or self._from_looks(evidence)
        memory, words = (evidence.memory, recalled.written) if recalled else (0.0, "")
        return Reason(object_id, probability, evidence.visual, memory, words, text)

    def _from_memory(
        self, object_id: int, evidence: Evidence, recalled: ParsedExpression | None
    ) -> str:
        if object_id in self._command.rejected:
            return "Someone has ruled it out."
        for said in self._same_words(object_id):
            if said.origin == "denied":
                return "The robot has been told that these words do not mean it."
        if recalled is None or evidence.memory <= ECHO:
            return ""
        if recalled.origin == "taught":
            taught = f'{recalled.speaker or "Someone"} taught it the name "{recalled.written}"'
        else:
            taught = f'It was once asked for as "{recalled.written}"'
        is_same = recalled.mention.same_name(self._mention)
        return f"{taught}." if is_same else f"{taught}, which is like these words."

    def _from_looks(self, evidence: Evidence) -> str:
        if not (cosines := [each.visual for each in self._answer.evidence.values()]):
            return ""  # A ranker need give no evidence.
        best, *others = sorted(cosines, reverse=True)
        if not others:
            return "There was nothing else to choose from."
        if evidence.visual < best - _ALIKE:
            return "Its picture fits the words less well."
        if others[0] >= best - _ALIKE:
            return "Its picture fits the words about as well as another's."
        return "Its picture fits the words best."

    def _same_words(self, object_id: int) -> list[ParsedExpression]:
        history = self._inventory.expressions(object_id)
        return [said for said in history if said.mention.same_name(self._mention)]

    def _called(self, object_id: int) -> str:
        return f"the {self._view.description(object_id)} (object {object_id})"
