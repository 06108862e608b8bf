from ref_memory_ros.console.liveness import Liveness


def test_a_node_is_gone_while_it_is_silent_and_its_old_fault_is_not_shown():
    now_s = 0.0
    liveness = Liveness(lambda: now_s)
    assert liveness.picture_age_s is None and not liveness.is_gone("pick")
    liveness.note_picture()
    liveness.note_report("perception", "No depth.")
    liveness.note_report("pick", "")
    assert liveness.warnings() == ["No depth."]
    now_s = 10.0
    liveness.note_report("pick", "")
    assert liveness.warnings() == ["The perception node has been silent for 10 s."]
    assert liveness.is_gone("perception") and not liveness.is_gone("pick")
    assert liveness.picture_age_s == 10
