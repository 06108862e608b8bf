"""Italian, German, Spanish, French and Chinese, and names across them."""

from string import Formatter

import pytest

from ref_memory_ros.conversation.stop_requests import stop_reply
from ref_memory_ros.grounding.scores.glossary_words import COLOURS, THINGS
from ref_memory_ros.language.catalogue import LANGUAGES, catalogue
from ref_memory_ros.language.lexicon import in_english

SAID = {
    "it": ("prendi la palla rossa", "Ecco", "fermati!", "prossimo"),
    "de": ("gib mir den roten Ball", "Das ist", "anhalten!", "nächstes"),
    "es": ("dame la pelota roja", "Ahí tienes", "¡detente!", "siguiente"),
    "fr": ("donne-moi la balle rouge", "C'est", "arrête !", "suivant"),
    "zh": ("把红色的球给我", "那是", "停！", "下一个"),
}


def fields(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name} - {"noun", "thing"}


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_a_catalogue_has_every_reply_and_every_word_of_the_glossary(language):
    own, english = catalogue(language), catalogue()
    assert {key: fields(each) for key, each in own.replies.items()} == {
        key: fields(each) for key, each in english.replies.items()
    }
    assert (set(own.kinds), set(own.colours)) == ({"one", *THINGS}, set(COLOURS))
    assert set(own.numbers.values()) == set(range(1, 21))
    assert set(in_english(own.noun_phrase("apple", "red"), language).split()) == {"red", "apple"}


@pytest.mark.parametrize("language", SAID)
def test_a_request_is_answered_in_its_language_and_a_stop_needs_no_model(robot, language):
    request, words, stop, go_on = SAID[language]
    reply = robot.talk.respond(request, "bo")
    assert (reply.target.id, reply.language) == (robot.ball, language)
    assert words in reply.say and "object " not in reply.say
    assert stop_reply(stop, "bo").say == catalogue(language).say("stopped")
    assert go_on in catalogue(language).say("more_to_come")
    assert robot.session.read(go_on).kind == "resume"


def test_each_speaker_keeps_their_language_through_words_that_show_none(robot):
    robot.talk.respond("prendi la palla rossa", "bo")
    assert robot.talk.respond("stop", "bo").language == "it"
    assert robot.talk.respond("stop", "ana").language == "en"


@pytest.mark.parametrize(
    ("taught", "asked"),
    [
        ("call the red ball the dog's toy", "dame el juguete del perro"),
        ("call the red ball my medicine", "prendi la mia medicina"),
        ("chiama la palla rossa il giocattolo del cane", "get the dog's toy"),
    ],
)
def test_a_name_taught_in_one_language_is_found_in_another(robot, taught, asked):
    robot.talk.respond(taught, "ana")
    assert robot.session.names(robot.ball)
    assert robot.talk.respond(asked, "ana").target.id == robot.ball


def test_my_in_another_language_is_still_the_speakers_own(robot):
    robot.talk.respond("call the red ball my medicine", "ana")
    assert robot.talk.respond("prendi la mia medicina", "bo").target is None


def test_a_request_in_a_language_that_it_lacks_is_refused_in_words(robot):
    reply = robot.talk.respond("pega a bola vermelha para mim")
    assert reply.target is None and reply.say.startswith("I understand English")
