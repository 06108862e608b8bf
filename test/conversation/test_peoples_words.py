"""Placing, sequences, answers to questions, changes of mind and questions about the robot."""

import pytest
from rendering import BLUE, GREEN, RED, ball, mug
from scenes import BLUE_BOX, GREEN_CAN, look

from ref_memory_ros.conversation import Conversation


@pytest.fixture
def talk(session):
    talk = Conversation(session)
    shapes = [mug(-0.2, 0.05, RED), mug(0.0, 0.05, BLUE), ball(0.2, -0.05, 0.08, GREEN)]
    talk.red, talk.blue, talk.ball = look(session, *shapes, size=(640, 480))
    talk.names = lambda: [session.names(each) for each in (talk.red, talk.blue, talk.ball)]
    return talk


@pytest.mark.parametrize(
    "texts",
    [
        ["take the red ball and put it on the blue box"],
        ["where is the red ball?", "put it on the blue box"],
        ["put the green can on the blue box", "actually, the red ball"],
    ],
)
def test_a_place_names_the_thing_and_its_destination(robot, texts):
    reply = [robot.talk.respond(text) for text in texts][-1]
    assert (reply.intent.kind, reply.target.id, reply.destination.id) == (
        "place",
        robot.ball,
        robot.box,
    )
    assert reply.moves and reply.say.endswith("I will put it on top.")


def test_a_place_is_read_with_nothing_in_view(session):
    reply = Conversation(session).respond("put the apple in the bowl")
    assert (reply.intent.kind, reply.target, reply.destination) == ("place", None, None)


def test_a_click_shows_the_thing_to_place(robot):
    robot.talk.respond("put the doohickey on the blue box")
    reply = robot.talk.correct(robot.can)
    assert (reply.target.id, reply.destination.id, reply.moves) == (robot.can, robot.box, True)


@pytest.mark.parametrize(
    "text", ["bring the red ball to the kitchen", "open the drawer and take out the red ball"]
)
def test_a_request_of_which_only_a_part_can_be_done_gives_no_target(robot, text):
    reply = robot.talk.respond(text)
    assert reply.target is None and reply.say


def test_a_sequence_goes_on_at_each_next(robot):
    first = robot.talk.respond("the blue box and then the red ball")
    assert first.target.id == robot.box and '"next"' in first.say
    assert robot.talk.respond("next").target.id == robot.ball
    assert robot.talk.respond("next").target is None


@pytest.mark.parametrize("ending", ["never mind", "get the green can"])
def test_a_sequence_ends_with_another_request(robot, ending):
    for text in ("get the blue box and the red ball", ending):
        robot.talk.respond(text)
    assert robot.talk.respond("next").target is None


def test_any_mug_needs_no_question_and_teaches_nothing(talk, session):
    assert talk.respond("get me any mug").target.id in (talk.red, talk.blue)
    assert not session.expressions(talk.red) + session.expressions(talk.blue)


def test_both_mugs_are_taken_in_turn_even_if_one_is_called_the_mug(talk, session):
    session.name(talk.red, "the mug")
    taken = {talk.respond(text).target.id for text in ("pick up both mugs", "next")}
    assert taken == {talk.red, talk.blue}


def test_more_than_there_are_gives_no_target(talk):
    reply = talk.respond("get three mugs")
    assert reply.target is None and "I count 2" in reply.say


@pytest.mark.parametrize(
    ("answer", "at"), [("the first one", 0), ("the second", 1), ("the latter", 1)]
)
def test_a_question_is_answered_by_the_order_of_its_choices(talk, answer, at):
    say = talk.respond("pick up the mug").say
    offered = sorted((talk.red, talk.blue), key=lambda each: say.index(f"object {each}"))
    assert talk.respond(answer).target.id == offered[at]


def test_an_object_is_asked_for_and_chosen_by_its_number(talk):
    assert talk.respond(f"pick up object {talk.ball}").target.id == talk.ball
    assert talk.respond("pick up object 77").target is None
    talk.respond("pick up the mug")
    reply = talk.respond(f"object {talk.blue}")
    assert (reply.target.id, reply.corrected) == (talk.blue, True)


def test_a_question_is_answered_by_size(session):
    _, big = look(session, ball(-0.15, 0, 0.06, RED), ball(0.15, 0, 0.11, RED), size=(640, 480))
    talk = Conversation(session)
    assert talk.respond("get the ball").target is None
    assert talk.respond("the bigger one").target.id == big


@pytest.mark.parametrize("answer", ["none of them", "the third one"])
def test_an_answer_that_picks_no_choice_moves_nothing(talk, answer):
    talk.respond("pick up the mug")
    assert (talk.respond(answer).target, talk.names()) == (None, [[], [], []])


def test_not_the_red_one_narrows_a_question_and_starts_no_pick(talk):
    talk.respond("pick up the mug")
    reply = talk.respond("Not the red one")
    assert reply.target is None and reply.say.startswith("Do you mean the blue")
    assert talk.respond("yes").target.id == talk.blue


@pytest.mark.parametrize(
    ("first", "second", "meant"),
    [
        ("the red mug", "no, the blue one", "blue"),
        ("the red mug", "actually, the ball", "ball"),
        ("the mug on your left", "no, the ball", "ball"),
        ("get the red mug", "no, the other one", "blue"),
        ("prendi la tazza rossa", "no, quella blu", "blue"),
    ],
)
def test_a_change_of_mind_teaches_nothing(talk, session, first, second, meant):
    assert talk.respond(first).target.id == talk.red
    reply = talk.respond(second)
    assert (reply.target.id, reply.halts) == (getattr(talk, meant), True)
    assert not [
        said
        for each in session.in_view
        for said in session.expressions(each.id)
        if said.origin != "assumed"
    ]
    assert talk.respond(first).target.id == talk.red


@pytest.mark.parametrize(("answer", "names"), [("yes", ["the tea mug"]), ("no", [])])
def test_it_asks_whether_to_learn_where_it_cannot_tell(talk, session, answer, names):
    session.name(talk.red, "the tea mug")
    talk.respond("get the tea mug")
    reply = talk.respond("no, the green ball")
    assert reply.target.id == talk.ball and reply.say.endswith("from now on?")
    settled = talk.respond(answer)
    assert (settled.target, settled.halts, session.names(talk.ball)) == (None, False, names)


def test_it_says_what_it_sees_knows_and_can_do(talk, session):
    assert "Nobody has taught" in talk.respond("which things do you know?").say
    session.name(talk.red, "my tea mug", "ana")
    seen = talk.respond("what do you see?").say
    assert all(words in seen for words in ("ana's tea mug", "the blue", "the green"))
    assert talk.respond("which things do you know?").say == 'I know these names: "ana\'s tea mug".'
    assert talk.respond("how many mugs are there?").say.startswith("I count 2.")
    assert talk.respond("how many bananas are there?").say == "I count 0."
    assert talk.respond("what can you do?").say.startswith("I can pick up")


def test_it_says_where_it_last_saw_a_thing_that_was_left(robot):
    robot.talk.respond("call the red ball my stress ball", "ana")
    look(robot.session, BLUE_BOX, GREEN_CAN)
    assert (
        "I last saw it on the left"
        in robot.talk.respond("where did I leave my stress ball?", "ana").say
    )


def test_a_question_about_the_robot_leaves_the_open_question_open(talk):
    for text in ("pick up the mug", "what do you see?"):
        talk.respond(text)
    assert talk.respond("the blue one").corrected


@pytest.mark.parametrize("meant", [0, 1])
def test_overheard_talk_settles_words_that_lean_on_it(session, meant):
    ids = look(session, ball(-0.15, 0, 0.08, BLUE), BLUE_BOX, GREEN_CAN, size=(640, 480))
    talk, kind = Conversation(session), ("ball", "box")[meant]
    assert talk.respond("get the blue one").target is None
    for text in ("never mind", f"I really like the blue {kind}"):
        talk.respond(text)
    reply = talk.respond("get the blue one")
    assert reply.answer.ranking[0][0] == ids[meant]
    assert reply.object_id in (ids[meant], None)


@pytest.mark.parametrize(
    ("answer", "meant"), [("the first one", "red"), ("the second one", "blue")]
)
def test_a_bare_left_is_asked_about_once_for_each_speaker(talk, answer, meant):
    question = talk.respond("get the left mug", "ana")
    assert question.target is None and "on my left" in question.say
    assert talk.respond(answer, "ana").target.id == getattr(talk, meant)
    other = talk.blue if meant == "red" else talk.red
    assert talk.respond("get the mug on the right", "ana").target.id == other
    assert talk.respond("get the mug on the right", "bo").target is None
    assert talk.respond("get the mug on your left", "bo").target.id == talk.red


@pytest.mark.parametrize(
    "text", ["not the first one", "non la prima", "nicht die erste", "la primera no"]
)
def test_a_choice_that_is_ruled_out_is_not_taken(talk, text):
    talk.respond("get the mug")
    assert (talk.respond(text).target, talk.names()) == (None, [[], [], []])


def test_a_bare_noun_in_another_language_is_nobodys_own_name(talk, session):
    session.name(talk.red, "my mug", "ana")
    assert talk.respond("prendi la tazza", "bo").target is None
    talk.respond("no, quella blu", "bo")
    assert session.names(talk.red) == ["ana's mug"]


@pytest.mark.parametrize(
    ("first", "second"), [("the tea mug", "the coffee mug"), ("my mug", "Bob's mug")]
)
def test_a_change_of_mind_between_two_names_moves_neither(talk, session, first, second):
    session.name(talk.red, first, "ana"), session.name(talk.blue, second, "ana")
    before = talk.names()
    talk.respond(f"get {first}", "ana")
    assert talk.respond(f"no, {second}", "ana").target.id == talk.blue
    assert talk.names() == before


def test_ruling_out_another_thing_denies_nothing(talk):
    for text in ("get the blue mug", "no, not the red one"):
        talk.respond(text)
    assert talk.respond("get the blue mug").target.id == talk.blue


@pytest.mark.parametrize(
    "texts",
    [
        ["get the banana", "no, the blue one"],
        ["put the green ball in the mug", "no, the green ball"],
    ],
)
def test_words_that_do_not_fit_are_not_taught_unasked(talk, texts):
    for text in texts:
        talk.respond(text)
    assert talk.names() == [[], [], []]


def test_a_second_correction_still_teaches_the_first_words(talk, session):
    session.name(talk.red, "the tea mug")
    for text in ("get the tea mug", "no, the green ball", "no, the blue one"):
        talk.respond(text)
    assert talk.names() == [[], ["the tea mug"], []]


def test_continue_skips_no_step_of_a_sequence(talk):
    for text in ("get the ball and then the red mug", "no problem, take your time"):
        reply = talk.respond(text)
    assert reply.halts and talk.respond("continue").target.id == talk.ball
    assert talk.respond("next").target.id == talk.red
    for text in ("get the mug and then the ball", "stop"):
        talk.respond(text)
    assert talk.respond("continue").target is None


@pytest.mark.parametrize("is_forgotten", [False, True])
def test_a_sequence_stays_its_speakers_and_goes_with_them(talk, session, is_forgotten):
    session.name(talk.red, "my mug", "ana"), session.name(talk.blue, "my mug", "bo")
    talk.respond("get the ball and then my mug", "ana")
    if is_forgotten:
        session.forget(speaker="ana")
    assert talk.respond("next", "bo").object_id == (None if is_forgotten else talk.red)


@pytest.mark.parametrize("names", [("sample [A]", "sample [B]"), ("type A+", "type A-")])
def test_names_that_differ_in_a_sign_stay_apart(talk, names):
    for colour, name in zip(("red", "blue"), names, strict=True):
        talk.respond(f"call the {colour} mug {name}")
    assert [talk.respond(f"get {name}").target.id for name in names] == [talk.red, talk.blue]


def test_an_exclusion_at_the_end_is_not_dropped(talk):
    assert talk.respond("get the mug, not the red one").target.id == talk.blue
