import numpy as np
import pytest
import soundfile
from hosted import hosted
from rcl_interfaces.msg import Log
from ros_tools import Probe, Process, new_namespace
from speaking import needs_espeak, plain, silence, spoken
from std_msgs.msg import Int16MultiArray, String, UInt8MultiArray

from ref_memory_ros.msg import Grounding, Object, Objects, Utterance
from ref_memory_ros.ros.bringup.main import ros_context
from ref_memory_ros.ros.bringup.processes import ros_arguments
from ref_memory_ros.ros.nodes.speech.node import SpeechNode
from ref_memory_ros.ros.nodes.speech.say_subscription import following_say
from ref_memory_ros.speech.loudspeaker import Loudspeaker
from ref_memory_ros.speech.own_voice import OwnVoice
from ref_memory_ros.speech.synthesiser import synthesise
from ref_memory_ros.srv import Ground

NAMED = Objects(objects=[Object(id=1, names=["the jaxon box"])])
SETTINGS = {"speech_max_age_s": 1000.0, "audio_rate_hz": 48000}


def listening(probe):
    probe.listen(Utterance, "utterance")
    objects = probe.publisher(Objects, "objects")
    probe.node.create_timer(0.1, lambda: objects.publish(NAMED))
    return probe


@pytest.fixture
def namespace():
    return new_namespace()


@pytest.fixture
def probe(namespace):
    with ros_context(), Probe(namespace) as probe:
        yield listening(probe)


def pcm(text):
    return (np.concatenate([spoken(text, 48000), silence(1, 48000)]) * 32767).astype("<i2")


def test_sound_on_the_topic_becomes_an_utterance_with_the_names_in_view(probe, namespace, tmp_path):
    settings = SETTINGS | {"audio_source": "topic", "speaker_name": "ana"}
    command = [
        "ref_memory_ros.ros.bringup.main",
        "speech",
        *ros_arguments(namespace, None, settings),
    ]
    with Process(tmp_path / "log", *command) as node:
        probe.send("audio", UInt8MultiArray(data=b"odd"))
        probe.until(lambda: "Dropped a message on audio" in node.output)
        probe.send("audio", UInt8MultiArray(data=pcm("Pick up the Jackson box.").tobytes()))
        heard = probe.next("utterance")
        assert (heard.speaker, plain(heard.text)) == ("ana", "pick up the jaxon box")
        assert node.end() == 0
        assert "Traceback" not in node.output


@pytest.mark.parametrize("topic", ["audio", "audio/audio"], ids=["plain", "audio_capture"])
def test_sound_is_heard_in_the_publishers_type_and_where_it_puts_it(topic):
    with hosted(**SETTINGS, audio_source="topic") as host:
        listening(host).start(SpeechNode)
        host.send(topic, Int16MultiArray(data=pcm("Stop!").tolist()))
        assert plain(host.next("utterance").text) == "stop"


def test_a_reply_that_another_program_speaks_is_not_obeyed(monkeypatch):
    noted, expect = [], OwnVoice.expect
    monkeypatch.setattr(OwnVoice, "expect", lambda *given: noted.append(expect(*given)))
    with hosted(**SETTINGS, audio_source="topic") as host:
        listening(host).start(SpeechNode)
        host.send("audio", Int16MultiArray(data=[0]))
        sound = np.concatenate([pcm("That is the red ball."), pcm("Stop!")]).tolist()
        host.send("say", String(data="That is the red ball."))
        host.until(lambda: noted)
        host.send("audio", Int16MultiArray(data=sound))
        assert plain(host.next("utterance").text) == "stop"


@needs_espeak
def test_a_line_is_spoken_in_the_language_of_the_latest_grounding(monkeypatch):
    played = []
    monkeypatch.setattr(Loudspeaker, "__init__", lambda *_: None)
    monkeypatch.setattr(Loudspeaker, "play", lambda _, sound, cut: played.append(sound))
    with hosted(**SETTINGS, audio_source="topic", speak_replies=True) as host:
        node = host.start(SpeechNode)
        host.send("grounding", Grounding(language="it"))
        host.until(lambda: node._reader.language == "it")
        host.send("say", String(data="Ho preso l'oggetto 3."))
        host.until(lambda: played)
    assert np.array_equal(played[0].samples, synthesise("Ho preso l'oggetto 3.", "it").samples)


def test_listen_follows_what_the_robot_says():
    lines = []
    with hosted() as host, following_say(lines.append):
        host.send("say", String(data="That is  the red ball."))
        host.until(lambda: lines)
    assert lines == ["That is the red ball."]


def test_a_silent_source_is_named(monkeypatch):
    monkeypatch.setattr("ref_memory_ros.ros.nodes.speech.node._SILENCE_WARNING_S", 0.5)
    with hosted(**SETTINGS, audio_source="topic") as host:
        host.listen(Log, "/rosout")
        host.start(SpeechNode)
        words = f"No sound has come from {host.node.get_namespace()}/audio"
        assert host.next("/rosout", lambda m: words in m.msg)


def test_a_file_is_heard_once_someone_subscribes(tmp_path):
    soundfile.write(tmp_path / "stop.wav", pcm("Stop!"), 48000)
    with hosted(**SETTINGS, audio_source=str(tmp_path / "stop.wav")) as host:
        host.start(SpeechNode)
        assert plain(listening(host).next("utterance").text) == "stop"


def test_listen_tells_the_robot_and_prints_its_reply(probe, namespace, tmp_path):
    def answer(request, response):
        response.grounding.say = f"{request.speaker} said {plain(request.text)}"
        return response

    probe.node.create_service(Ground, "ground", answer)
    soundfile.write(tmp_path / "box.wav", pcm("Pick up the Jackson box."), 48000)
    arguments = ["listen", tmp_path / "box.wav", "--namespace", namespace, "--speaker", "bo"]
    with Process(tmp_path / "log", "ref_memory_ros", *arguments) as command:
        probe.until(lambda: command.child.poll() is not None)
        assert "bo said pick up the jaxon box" in command.output
