"""Steps a robot through a study's plan."""

from pathlib import Path

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.study import Trial
from ref_memory_ros.memory.study_log import LogLine
from ref_memory_ros.study.log_reader import read_log
from ref_memory_ros.study.plan import Plan
from ref_memory_ros.study.robot import Robot


class Experiment:
    """Starts, pauses and ends the trials of a plan on a robot.

    It keeps no record of its own. How far the study has come is read from the robot's log, so a new
    one goes on where the last left off. Each method passes on the robot's refusals.

    Args:
        plan: The participants and their trials.
        robot: What runs them. It takes the experimenter's marks and overrides too.
    """

    def __init__(self, plan: Plan, robot: Robot) -> None:
        self.plan, self.robot = plan, robot
        self._read: tuple[object, list[LogLine]] = None, []

    def start(self, participant: str, number: int = 1) -> Trial:
        """Start a participant's trial of this number, after any reset that the plan asks for.

        Raises:
            InputError: The plan has no such participant or trial.
        """
        trials = self.plan.trials(participant)
        if not 1 <= number <= len(trials):
            raise InputError(f"{participant} has the trials 1 to {len(trials)}, and no {number}.")
        trial = trials[number - 1]
        self.robot.start_trial(trial, self.resets_before(trial))
        return trial

    def resets_before(self, trial: Trial) -> bool:
        """Whether starting this trial now erases the memory.

        It does at the start of a condition or participant, as the plan says, and also in the middle
        of one if the memory has been used for another since.
        """
        if self.plan.reset_memory == "never":
            return False
        before = self.plan.trials(trial.participant)[: trial.number - 1][-1:]
        last = [each for each in self.lines(self.robot.status().log) if each.event == "trial"][-1:]
        depth = 2 if self.plan.reset_memory == "each_condition" else 1
        blocks = {(each.participant, each.condition)[:depth] for each in (trial, *before)}
        blocks |= {(each.participant, each.condition)[:depth] for each in last}
        return not (before and last) or len(blocks) > 1

    def pause(self) -> None:
        """End the trial. What is said next is still the participant's, but is not scored."""
        if trial := self.robot.status().trial:
            between = trial.model_copy(update={"number": 0, "target": "", "repetition": 0})
            self.robot.start_trial(between)

    def finish(self) -> None:
        """Let the participant go. The robot returns to the settings that it was started with."""
        self.robot.start_trial(None)

    def withdraw(self, participant: str) -> None:
        """Erase for good all that the memory and its logs have of a participant.

        Raises:
            InputError: The plan has no such participant.
        """
        self.plan.trials(participant)
        trial = self.robot.status().trial
        if trial and trial.participant == participant:
            self.finish()
        self.robot.withdraw(participant)
        self._read = None, []

    def lines(self, log: Path) -> list[LogLine]:
        """The lines of the robot's log, which is read again only when it has changed.

        Raises:
            InputError: The log cannot be read from this computer.
        """
        if not log.is_file():
            raise InputError(f"The robot's log {log} is not here. Run the study on its computer.")
        state = log.stat()
        if (version := (log, state.st_mtime_ns, state.st_size)) != self._read[0]:
            self._read = version, read_log(log).lines
        return self._read[1]
