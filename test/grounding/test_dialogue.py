import pytest
from rendering import BLUE, GREEN, RED
from scenes import BLUE_BOX, GREEN_CAN, TABLE, YELLOW_BALL, look, mugs

from ref_memory_ros.core.errors import InputError, ModelError
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.models.dialogue.loader import LazyDialogueModels
from ref_memory_ros.models.loader import Models
from ref_memory_ros.session import Session


def mark(session, message, speaker="ana", **options):
    """Ground the part of the message that stands in brackets."""
    span = message.index("["), message.index("]") - 1
    return session.ground(message.replace("[", "").replace("]", ""), speaker, span=span, **options)


def meant(session, message):
    return {
        message[slice(*each.span)]: set(each.object_ids) for each in session.ground_all(message)
    }


@pytest.mark.parametrize("words", ["it", "that one", "him", "the one you mentioned"])
def test_words_that_point_back_find_the_object_and_are_never_names(session, words):
    _, box, can = look(session, *TABLE)
    mark(session, "I like [the blue box]", learn=False)
    answer = mark(session, f"yes, let's take [{words}]", "bo")
    assert answer.ranking[0][0] == box
    session.correct(answer.id, can)
    assert not session.expressions(box) + session.expressions(can)


def test_a_correction_changes_what_it_means(session):
    *_, can = look(session, *TABLE)
    session.correct(mark(session, "I like [the blue box]").id, can)
    assert mark(session, "yes, take [it]").object_id == can


def test_a_taught_name_beats_looks_among_things_of_one_kind(session):
    _, blue, _ = look(session, *mugs(RED, BLUE, GREEN))
    session.correct(mark(session, "take [the red one]").id, blue)
    mark(session, "now [the green one]")
    assert mark(session, "and [the red one] again").object_id == blue


def test_a_name_from_an_earlier_day_holds_in_a_dialogue(tmp_path):
    with Session.open(tmp_path / "memory.db", detector="none") as session:
        _, blue, _ = look(session, *mugs(RED, BLUE, GREEN))
        session.correct(session.ground("the lucky mug").id, blue)
    with Session.open(tmp_path / "memory.db", detector="none") as session:
        look(session, *mugs(RED, BLUE, GREEN))
        mark(session, "I have [the green one]")
        assert mark(session, "where is [the very lucky one]?").ranking[0][0] == blue


def test_the_belief_keeps_what_was_said_of_each_object(session):
    red, blue, _ = look(session, *mugs(RED, BLUE, GREEN))
    for message in ("[the red one]?", "yes, [that one]", "next [the blue one]"):
        mark(session, message)
    said = {key: [each.text for each in chain] for key, chain in session.discourse.chains().items()}
    assert said == {red: ["the red one", "that one"], blue: ["the blue one"]}


def test_it_is_not_acted_on_when_its_object_has_gone(session):
    look(session, *TABLE)
    mark(session, "take [the red ball]")
    look(session, BLUE_BOX)
    assert mark(session, "wash [it]").status != "grounded"


def test_the_dialogue_expires():
    now_s = 0.0
    with Session(None, Settings(), Models(Settings()), clock=lambda: now_s) as session:
        look(session, *TABLE)
        mark(session, "I like [the blue box]")
        now_s = 121.0
        assert not session.discourse.chains()
        assert mark(session, "take [it]").status == "ambiguous"


def test_it_means_an_object_that_was_only_talked_about(session):
    _, box, _ = look(session, *TABLE)
    session.hear("the blue box is in my way")
    assert session.ground("it").object_id == box


def test_it_is_asked_about_when_the_talk_has_moved_to_another_object(session):
    look(session, *TABLE)
    session.ground("the red ball")
    session.hear("the blue box is in my way")
    assert session.ground("it").status == "ambiguous"


def test_what_was_forbidden_does_not_become_it(session):
    look(session, *TABLE)
    session.hear("don't pick up the blue box")
    assert session.ground("it").status != "grounded"


def test_small_talk_leaves_it_alone(session):
    ball, *_ = look(session, *TABLE)
    session.ground("the red ball")
    session.hear("nice weather today")
    assert session.ground("it").object_id == ball


def test_a_message_gives_each_of_its_objects_and_then_it_is_unclear(session):
    ball, _, can = look(session, *TABLE)
    found = meant(session, "I prefer the red ball to the green can")
    assert found == {"the red ball": {ball}, "the green can": {can}}
    assert session.ground("it").status == "ambiguous"


def test_plurals_give_several_objects_and_are_not_acted_on(session):
    first, second, ball = look(session, *mugs(RED, BLUE), YELLOW_BALL)
    (found,) = session.ground_all("bring me both mugs")
    assert (set(found.object_ids), found.answer.status) == ({first, second}, "ambiguous")
    assert meant(session, "I like them") == {"them": {first, second}}
    assert meant(session, "and now the others") == {"the others": {ball}}


def test_a_message_without_a_mention_gives_none_and_a_wrong_type_is_refused(session):
    look(session, GREEN_CAN)
    assert session.ground_all("good morning!") == session.ground_all(" ") == []
    with pytest.raises(InputError):
        session.ground_all(None)


def test_plain_commands_load_no_dialogue_model(tmp_path, monkeypatch):
    monkeypatch.setattr(LazyDialogueModels, "finder", lambda _: pytest.fail("loaded"))
    with Session.open(None, detector="none", describer=str(tmp_path / "missing")) as session:
        _, box, _ = look(session, *TABLE)
        session.hear("hello")
        assert session.ground("the blue one").object_id == session.ground("it").object_id == box
        assert mark(session, "take [the blue box]").object_id == box
        with pytest.raises(ModelError, match="train-dialogue generator"):
            mark(session, "take [it]")


def test_the_generator_s_description_reaches_the_scores_and_is_not_stored():
    with Session.open(None, detector="none", describer="shipped") as session:
        _, box, _ = look(session, *TABLE)
        first = mark(session, "shall we take [the blue box]?")
        answer = mark(session, "yes, I like [that one]", "bo")
        assert answer.object_id == box
        assert answer.evidence[box].visual == pytest.approx(first.evidence[box].visual, abs=0.01)
        assert [each.text for each in session.expressions(box)] == ["the blue box"]
