"""Going home after a stop, and putting a thing back."""

import numpy as np
import pytest
from pick_rig import BALL, CAN, MakeRig, Rig

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.manipulation.outcome import PickCode, Stage
from ref_memory_ros.manipulation.pick import Picker
from ref_memory_ros.perception.proposals import propose

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("stage", "after_s"), [(Stage.DESCEND, 1.0), (Stage.CLOSE, 0.0)])
def test_after_a_stop_the_arm_is_no_object_and_goes_home_empty(
    rig: Rig, stage: Stage, after_s: float
) -> None:
    parked_m = rig.hand_m().copy()
    rig.during(stage, rig.cancel, after_s)
    assert rig.pick(BALL).code is PickCode.CANCELLED
    rig.world.step(1.0)
    on_things = np.any(list(rig.world.masks().values()), axis=0)
    assert all(on_things[each.mask].mean() > 0.5 for each in propose(rig.world.frame(), []))

    result = rig.picker.home()
    assert result.ok and not result.holding and not rig.world.lifted()
    assert np.linalg.norm(rig.hand_m() - parked_m) < 0.03
    rig.cancelled = False
    assert rig.pick(BALL).ok


def test_nothing_is_put_down_on_what_has_taken_its_place(make_rig: MakeRig) -> None:
    rig = make_rig([CAN, BALL], scans=True, lift_height_m=0.2)
    place, other = rig.world.place(CAN), rig.world.place(BALL)
    assert rig.pick(CAN).ok
    rig.world.arrange({BALL: place})
    assert (rig.picker.put_down().code, rig.world.lifted()) == (PickCode.BLOCKED, [CAN])
    rig.world.arrange({BALL: other})
    assert rig.picker.put_down().ok and not rig.world.lifted()


def test_nothing_is_put_down_by_an_old_picture(make_rig: MakeRig) -> None:
    rig, frozen = make_rig([CAN]), []
    rig.picker = Picker(
        rig.arm, rig.link, PickSettings(), lambda: frozen[0] if frozen else rig.link.scan()
    )
    assert rig.pick(CAN).ok
    frozen.append(rig.link.scan())
    rig.world.step(0.1)
    assert (rig.picker.put_down().code, rig.world.lifted()) == (PickCode.STALE_POSE, [CAN])


@pytest.mark.parametrize(("stage", "after_s"), [(Stage.CLOSE, 0.0), (Stage.LIFT, 0.3)])
def test_a_pick_that_was_stopped_in_the_grip_can_be_finished(
    rig: Rig, stage: Stage, after_s: float
) -> None:
    assert rig.picker.resume().code is PickCode.NOT_HOLDING
    rig.during(stage, rig.cancel, after_s)
    assert rig.pick(BALL).code is PickCode.CANCELLED
    assert rig.picker.resume().ok
    assert rig.world.lifted() == [BALL]
