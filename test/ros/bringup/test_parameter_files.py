"""Parameter files as people save them."""

import pytest
from typer.testing import CliRunner

from ref_memory_ros.cli.main import app
from ref_memory_ros.core.errors import SettingsError
from ref_memory_ros.core.settings.nodes import SETTINGS_OF_NODE, NodeSettings
from ref_memory_ros.ros.bringup.main import ros_context
from ref_memory_ros.ros.bringup.option_check import check_options
from ref_memory_ros.ros.bringup.parameter_file import read_parameters
from ref_memory_ros.ros.bringup.processes import ros_arguments
from ref_memory_ros.ros.common.settings_node import SettingsNode

pytestmark = pytest.mark.quick

BODY = "  ros__parameters:\n    stale_after_s: 1\n    memory_file: ~/my things/mémoire.db\n"


def node(name):
    return SettingsNode(name, SETTINGS_OF_NODE[name])


def settings_from(path, namespace=""):
    in_file = read_parameters(path, namespace, "grounding")
    with ros_context(ros_arguments(namespace, path)):
        settings = node("grounding").settings
    assert settings.model_dump(exclude_unset=True) == in_file
    return settings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_marks_line_ends_and_whole_numbers_are_read(tmp_path, encoding, newline):
    path = tmp_path / "my robot.yaml"
    path.write_text(f"/**:\n{BODY}", encoding, newline=newline)
    settings = settings_from(path)
    assert (settings.stale_after_s, settings.memory_file) == (1.0, "~/my things/mémoire.db")


@pytest.mark.parametrize(
    ("namespace", "section"),
    [("", "grounding"), ("a", "/**/grounding"), ("a/b", "/a/b/grounding"), ("a", "/a/*")],
)
def test_a_section_may_name_the_node(tmp_path, namespace, section):
    (tmp_path / "p.yaml").write_text(f"{section}:\n{BODY}camera:\n  ros__parameters:\n    fps: 5\n")
    assert settings_from(tmp_path / "p.yaml", namespace).stale_after_s == 1.0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "sets nothing"),
        ("detector: detr\n", "Begin it with"),
        ("/**:\n  ros_parameters:\n    detector: detr\n", "ros__parameters"),
        ("/**:\n\tros__parameters:\n", r"'\\t'.*line 2"),
        (f"ref_memory:\n{BODY}", "'/ref_memory' .* none of the nodes"),
        (f"/**:\n{BODY}grounding:\n{BODY}", r"such as /robot/grounding.*/\*\*/grounding"),
        (f"/**:\n{BODY}/**/groundng:\n{BODY}", "'/\\*\\*/groundng' .* none of the nodes"),
        ("/**:\n  ros__parameters:\n    click_radius_m: 1,5\n", "'click_radius_m' is '1,5'"),
    ],
)
def test_a_file_that_would_not_work_names_the_cause(tmp_path, text, cause):
    (tmp_path / "p.yaml").write_text(text)
    with pytest.raises(SettingsError, match=cause):
        settings_from(tmp_path / "p.yaml", "robot")


def test_an_option_beats_the_nodes_own_section(tmp_path):
    (tmp_path / "p.yaml").write_text(f"/**:\n{BODY}/**/pick:\n  ros__parameters:\n    side: left\n")
    with ros_context(ros_arguments("", tmp_path / "p.yaml", {"side": "right"})):
        assert node("pick").get_parameter("side").value == "right"


def test_one_file_serves_all_nodes_and_each_takes_only_its_own(tmp_path):
    values = {"act_probability": 0.9, "click_radius_m": 0.1, "side": "right", "segmenter": "none"}
    lines = "".join(f"    {name}: {value}\n" for name, value in values.items())
    (tmp_path / "p.yaml").write_text(f"/**:\n  ros__parameters:\n{lines}")
    with ros_context(ros_arguments("", tmp_path / "p.yaml")):
        nodes = {name: node(name) for name in SETTINGS_OF_NODE}
        taken = {name: set(filter(each.has_parameter, values)) for name, each in nodes.items()}
    assert taken == {
        "perception": {"segmenter"},
        "grounding": {"act_probability", "click_radius_m", "segmenter", "side"},
        "pick": {"click_radius_m", "side"},
        "console": set(),
        "simulator": {"side"},
        "speech": set(),
    }
    assert nodes["pick"].settings.click_radius_m == 0.1
    assert not hasattr(nodes["pick"].settings, "act_probability")
    owned = {name for kind in SETTINGS_OF_NODE.values() for name in kind.model_fields}
    assert owned == set(NodeSettings.model_fields)


def test_a_bad_value_stops_only_its_own_node_and_a_misspelt_name_stops_any():
    with ros_context(ros_arguments(overrides={"console_port": -1})):
        assert node("perception").settings.target_frame == ""
        with pytest.raises(SettingsError, match="'console_port' is -1"):
            node("console")
    with ros_context(["--ros-args", "-p", "taget_frame:=base"]):
        for name in SETTINGS_OF_NODE:
            with pytest.raises(SettingsError, match=r"'taget_frame'. Did you mean 'target_frame'"):
                node(name)


@pytest.mark.parametrize("command", ["run", "doctor"])
@pytest.mark.parametrize(
    ("section", "line", "cause"),
    [
        ("/**", "console_port: -1", "'console_port' is -1"),
        ("/**/pick", "gripper_open_m: 0.01", "must exceed gripper_closed_m"),
        ("/**/grounding", "viewpiont: facing", "Did you mean 'viewpoint'"),
    ],
)
def test_a_command_refuses_any_nodes_bad_value_before_it_starts(
    tmp_path, monkeypatch, command, section, line, cause
):
    monkeypatch.delattr("ref_memory_ros.cli.robot.running")
    (tmp_path / "p.yaml").write_text(f"{section}:\n  ros__parameters:\n    {line}\n")
    ended = CliRunner().invoke(app, [command, "--params", str(tmp_path / "p.yaml")])
    assert isinstance(ended.exception, SettingsError) and cause in str(ended.exception)
    assert not ended.output


def test_an_option_is_checked_together_with_the_file(tmp_path):
    path = tmp_path / "p.yaml"
    path.write_text("/**:\n  ros__parameters:\n    gripper_open_m: 0.2\n    use_sim_time: true\n")
    assert check_options(path, "", {"gripper_closed_m": "0.1"}) == {"gripper_closed_m": 0.1}
    with pytest.raises(SettingsError, match="must exceed"):
        check_options(path, "", {"gripper_closed_m": "0.3"})


def test_a_missing_file_and_a_foreign_encoding_are_named(tmp_path):
    with pytest.raises(SettingsError, match=r"p\.yaml: No such file"):
        settings_from(tmp_path / "p.yaml")
    (tmp_path / "p.yaml").write_text(f"/**:\n{BODY}", "cp1252")
    with pytest.raises(SettingsError, match="UTF-8"):
        settings_from(tmp_path / "p.yaml")
