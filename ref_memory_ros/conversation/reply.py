"""What comes of one turn."""

from dataclasses import dataclass

from ref_memory_ros.core.types import SeenObject
from ref_memory_ros.grounding.types import Answer
from ref_memory_ros.language.intent import Intent
from ref_memory_ros.memory.study_log import LogLine


@dataclass(frozen=True)
class Reply:
    text: str
    speaker: str
    intent: Intent
    say: str = ""
    answer: Answer | None = None
    """That of the command which this turn gave, corrected or answered."""
    object_id: int | None = None
    """The object that was grounded, or that a correction named."""
    corrected: bool = False
    target: SeenObject | None = None
    """Set only when an arm may go for it: asked for, certain, in view and located."""
    halts: bool = False
    """Whatever the arm is doing for an earlier command should end."""
    resumes: bool = False
    """It asks again for what a stop cut short."""

    @property
    def moves(self) -> bool:
        """It asks an arm to do something."""
        return self.target is not None or self.intent.kind in ("release", "home")

    def noted_in(self, line: LogLine) -> "Reply":
        """Fill in a line of the study log. The words of small talk stay out of it."""
        line.speaker, line.text = self.speaker, "" if self.intent.kind == "chat" else self.text
        line.object_id, line.has_target = self.object_id, self.target is not None
        if self.answer:
            line.answer_id, line.ranking = self.answer.id, self.answer.ranking
            line.outcome = self.answer.status
        if self.corrected:
            line.correction, line.outcome = self.object_id, "corrected"
        return self
