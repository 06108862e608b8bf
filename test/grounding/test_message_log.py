from ref_memory_ros.grounding.dialogue.message_log import MessageLog
from ref_memory_ros.language.transcript import Line


def test_spans_of_one_message_share_it_but_a_repeat_is_a_new_message():
    log, line = MessageLog(60), Line("ana", "this or that")
    heard = log.hear(line, 0)
    assert log.mark(line, (0, 4), 0) is log.mark(line, (8, 12), 0) is heard
    assert log.take_unread(0) == []
    assert log.mark(line, (0, 4), 0) is not heard
