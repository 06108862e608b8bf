import numpy as np
import pytest
import soundfile
from ros_tools import Probe, Process, new_namespace
from speaking import plain, silence, spoken
from std_msgs.msg import Int16MultiArray, UInt8MultiArray

from ref_memory_ros.msg import Object, Objects, Utterance
from ref_memory_ros.ros.bringup.processes import ros_arguments
from ref_memory_ros.srv import Ground

NAMED = Objects(objects=[Object(id=1, names=["the jaxon box"])])


@pytest.fixture
def namespace(ros):
    return new_namespace()


@pytest.fixture
def probe(namespace):
    with Probe(namespace) as probe:
        probe.listen(Utterance, "utterance")
        objects = probe.publisher(Objects, "objects")
        probe.node.create_timer(0.1, lambda: objects.publish(NAMED))
        yield probe


def speech_node(folder, namespace, **settings):
    arguments = ros_arguments(namespace, None, settings | {"speech_max_age_s": 1000.0})
    return Process(folder / "log", "ref_memory_ros.ros.bringup.main", "speech", *arguments)


def pcm(text):
    return (np.concatenate([spoken(text, 48000), silence(1, 48000)]) * 32767).astype("<i2")


def test_sound_on_the_topic_becomes_an_utterance_with_the_names_in_view(probe, namespace, tmp_path):
    settings = {"audio_source": "topic", "audio_rate_hz": 48000, "speaker_name": "ana"}
    with speech_node(tmp_path, namespace, **settings) as node:
        probe.until(lambda: f"No sound has come from {namespace}/audio" in node.output)
        probe.send("audio", UInt8MultiArray(data=b"odd"))
        probe.until(lambda: "Dropped a message on audio" in node.output)
        probe.send("audio", UInt8MultiArray(data=pcm("Pick up the Jackson box.").tobytes()))
        heard = probe.next("utterance")
        assert (heard.speaker, plain(heard.text)) == ("ana", "pick up the jaxon box")
        assert node.end() == 0
        assert "Traceback" not in node.output


def test_the_message_type_is_the_publishers(probe, namespace, tmp_path):
    with speech_node(tmp_path, namespace, audio_source="topic", audio_rate_hz=48000):
        probe.send("audio", Int16MultiArray(data=pcm("Stop!").tolist()))
        assert plain(probe.next("utterance").text) == "stop"


def test_sound_is_heard_where_audio_capture_puts_it(probe, namespace, tmp_path):
    with speech_node(tmp_path, namespace, audio_source="topic", audio_rate_hz=48000):
        probe.send("audio/audio", Int16MultiArray(data=pcm("Stop!").tolist()))
        assert plain(probe.next("utterance").text) == "stop"


def test_a_file_is_heard_once_someone_subscribes(probe, namespace, tmp_path):
    soundfile.write(tmp_path / "stop.wav", pcm("Stop!"), 48000)
    with speech_node(tmp_path, namespace, audio_source=str(tmp_path / "stop.wav")):
        assert plain(probe.next("utterance").text) == "stop"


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
