"""One request to the arm: its stage, and the looks that it waits for."""

from collections.abc import Callable

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.manipulation.arm import Cancelled, Clock
from ref_memory_ros.manipulation.guarded_arm import GuardedArm
from ref_memory_ros.manipulation.outcome import PickCode, PickError, Stage, raise_if
from ref_memory_ros.manipulation.sighting import Look, Sighting

Feedback = Callable[[Stage], None]
"""Hears of each stage as it starts."""
_LOOK_PERIOD_S = 0.2


class Request:
    """The progress of one request. Its methods raise `PickError`.

    Args:
        guarded: The arm, which keeps watch while this waits.
        clock: The clock of the sightings' stamps.
        settings: The limits on age and waiting.
        feedback: Hears of each stage.
        cancelled: Ends the request.

    Attributes:
        stage: The stage that it has reached.
    """

    def __init__(
        self,
        guarded: GuardedArm,
        clock: Clock,
        settings: PickSettings,
        feedback: Feedback | None,
        cancelled: Cancelled,
    ) -> None:
        self._guarded, self._clock, self._settings = guarded, clock, settings
        self._feedback, self.cancelled, self.stage = feedback, cancelled, Stage.PLAN

    def enter(self, stage: Stage) -> None:
        """Begin a stage, unless the request has been cancelled."""
        self.stage = stage
        if self._feedback is not None:
            self._feedback(stage)
        raise_if(self.cancelled)

    def recent_sighting(self, look: Look, what: str) -> Sighting:
        """Give the newest sighting if it is young enough. `what` names its target in errors."""
        sighting = look()
        if sighting is None or (cleaned := self._guarded.without_robot(sighting)) is None:
            raise PickError(PickCode.OBJECT_GONE, f"The {what} is not in view.")
        age_s = self._clock.now_s() - sighting.stamp_s
        # A stamp far in the future means two clocks, and then no age can be trusted.
        if not abs(age_s) <= self._settings.max_pose_age_s:
            raise PickError(
                PickCode.STALE_POSE,
                f"The pose is {age_s:.1f} s old; max_pose_age_s is {self._settings.max_pose_age_s}."
                " Check the camera and that all nodes share a clock.",
            )
        return cleaned

    def next_sighting(self, look: Look, what: str) -> Sighting:
        """Wait for the thing in a frame taken from now on."""
        start_s = self._clock.now_s()
        while True:
            sighting = look()
            sighting = sighting and self._guarded.without_robot(sighting)
            if sighting and sighting.stamp_s >= start_s:
                return sighting
            if abs(self._clock.now_s() - start_s) >= self._settings.look_timeout_s:
                if sighting is None:
                    raise PickError(PickCode.OBJECT_GONE, f"The {what} is no longer in view.")
                age_s = self._clock.now_s() - sighting.stamp_s
                message = f"No new picture for {age_s:.1f} s. Check the camera."
                raise PickError(PickCode.STALE_POSE, message)
            self._guarded.wait(_LOOK_PERIOD_S)
