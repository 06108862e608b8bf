import pytest
from rendering import BLUE, GREEN, RED, ball, mug
from scenes import look

from ref_memory_ros.conversation import Conversation


@pytest.fixture
def talk(session):
    talk = Conversation(session)
    shapes = [mug(-0.2, 0.05, RED), mug(0.0, 0.05, BLUE), ball(0.2, -0.05, 0.08, GREEN)]
    talk.red, talk.blue, talk.ball = look(session, *shapes, size=(640, 480))
    return talk


def wrongly_taught(talk):
    """ "The tea mug" goes to the red one, and should not."""
    talk.respond("get the tea mug")
    talk.correct(talk.red)
    assert talk.respond("get the tea mug").target.id == talk.red


@pytest.mark.parametrize(
    "words", ["no, the blue one", "No! I meant the blue mug.", "the other one", "no, the right mug"]
)
def test_a_spoken_correction_moves_the_first_expression(talk, session, words):
    wrongly_taught(talk)
    reply = talk.respond(words)
    assert (reply.target.id, reply.halts) == (talk.blue, True)
    assert (session.names(talk.red), session.names(talk.blue)) == ([], ["the tea mug"])


@pytest.mark.parametrize("name", ["sweet dreams", "big trouble", "Monday blues"])
def test_a_correction_may_use_a_name_that_sounds_like_no_thing(talk, session, name):
    session.name(talk.blue, name)
    wrongly_taught(talk)
    assert talk.respond(f"no, {name}").target.id == talk.blue


def test_forget_the_mug_halts_the_pick_of_it(talk):
    assert talk.respond("get the red mug").target.id == talk.red
    reply = talk.respond("Forget the mug.")
    assert (reply.target, reply.halts) == (None, True)


def test_not_that_one_halts_and_asks_and_yes_answers(talk, session):
    wrongly_taught(talk)
    reply = talk.respond("not that one")
    assert (reply.target, reply.halts, session.names(talk.red)) == (None, True, [])
    assert reply.say.startswith("Do you mean the blue")
    assert talk.respond("yes").target.id == talk.blue


@pytest.mark.parametrize(("words", "meant"), [("the right one", "blue"), ("the red one", "red")])
def test_a_question_is_answered_among_the_objects_it_offered(talk, session, words, meant):
    question = talk.respond("pick up the mug")
    assert question.target is None
    assert all(colour in question.say for colour in ("red", "blue"))
    assert talk.respond(words).target.id == getattr(talk, meant)
    assert session.names(getattr(talk, meant)) == ["the mug"]


def test_another_request_after_a_question_is_no_answer(talk, session):
    talk.respond("pick up the mug")
    assert talk.respond("the green ball").target.id == talk.ball
    assert session.names(talk.ball) == []


def test_yes_to_a_choice_of_two_moves_nothing(talk):
    talk.respond("pick up the mug")
    assert talk.respond("yes").target is None


def test_yes_confirms_without_a_second_pick(talk, session):
    talk.respond("pick up the green ball")
    assert talk.respond("yes, that's right").target is None
    assert session.names(talk.ball) == ["the green ball"]


def test_never_mind_closes_the_question(talk):
    talk.respond("pick up the mug")
    assert talk.respond("never mind").halts
    assert talk.respond("no, the blue one").target is None


def test_undo_gives_the_name_back(talk, session):
    wrongly_taught(talk)
    before = session.expressions(talk.red)
    talk.respond("no, the blue one")
    talk.respond("undo that")
    assert (session.expressions(talk.red), session.expressions(talk.blue)) == (before, [])
    assert talk.respond("undo that").say == "There is nothing to undo."


def test_undoing_a_correction_that_stored_nothing_costs_no_older_name(talk, session):
    wrongly_taught(talk)
    talk.respond("pick it up")
    talk.correct(talk.ball)
    assert talk.respond("undo that").say == "There is nothing to undo."
    assert session.names(talk.red) == ["the tea mug"]


@pytest.mark.parametrize("undone", ["correction", "denial", "denial of another answer"])
def test_after_an_undo_a_second_object_still_supersedes_the_first(talk, session, undone):
    answer, another = (session.ground(name, learn=False) for name in ("zorp", "blick"))
    assert answer.object_id is None
    session.correct(answer.id, talk.red)
    if undone == "correction":
        session.correct(answer.id, talk.ball)
    else:
        session.deny((answer if undone == "denial" else another).id, talk.red)
    assert session.undo() and session.names(talk.red) == ["zorp"]
    session.correct(answer.id, talk.blue)
    assert (session.names(talk.red), session.names(talk.blue)) == ([], ["zorp"])


def test_names_are_taught_asked_for_and_forgotten_in_words(talk, session):
    replies = [
        talk.respond(words, "ana")
        for words in (
            "call the red mug my tea mug",
            "where is the blue mug?",
            "that is Bob's",
            "what do you call the red mug?",
        )
    ]
    assert not any(reply.target for reply in replies)
    assert replies[-1].say == 'I call it "ana\'s tea mug".'
    assert talk.respond("get my mug", "Bob").target.id == talk.blue
    talk.respond("forget that name")
    assert (session.names(talk.red), session.names(talk.blue)) == (["ana's tea mug"], [])


def test_a_change_of_mind_is_a_new_request_and_teaches_nothing(talk, session):
    talk.respond("pick up the red mug")
    reply = talk.respond("no, the green ball")
    assert (reply.target.id, reply.halts, session.names(talk.ball)) == (talk.ball, True, [])


def test_a_denial_does_not_send_the_arm_to_what_the_words_rule_out(talk):
    for words in ("pick up the red mug", "no"):
        talk.respond(words)
    assert talk.respond("pick up the red mug").target is None


@pytest.mark.parametrize(
    ("words", "speaker"), [("no", "a bystander"), ("no thanks", ""), ("no, the red mug", "")]
)
def test_a_loose_no_halts_and_denies_nothing_for_good(talk, words, speaker):
    talk.respond("pick up the red mug")
    assert talk.respond(words, speaker).halts
    assert talk.respond("pick up the red mug").target.id == talk.red


def test_it_means_nothing_after_an_undo(talk):
    wrongly_taught(talk)
    for words in ("no, the blue one", "get the tea mug", "undo that"):
        talk.respond(words)
    assert talk.respond("pick it up").target is None
    assert talk.respond("get the tea mug").target.id == talk.red


@pytest.mark.parametrize("name", ["lucky charm", "my back scratcher", "my socks"])
def test_an_odd_name_is_stored_whole_has_one_bearer_and_can_be_asked_for(talk, session, name):
    talk.respond(f"call the red mug {name}")
    talk.respond(f"call the green ball {name}")
    assert (session.names(talk.red), session.names(talk.ball)) == ([], [name])
    assert talk.respond(f"pick up {name}").target.id == talk.ball
