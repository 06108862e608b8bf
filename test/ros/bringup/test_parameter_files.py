"""Parameter files as people save them."""

import pytest

from ref_memory_ros.core.errors import SettingsError
from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.ros.bringup.main import ros_context
from ref_memory_ros.ros.bringup.parameter_file import read_parameters
from ref_memory_ros.ros.bringup.processes import ros_arguments
from ref_memory_ros.ros.common.settings_node import SettingsNode

BODY = "  ros__parameters:\n    stale_after_s: 1\n    memory_file: ~/my things/mémoire.db\n"


def settings_from(path, namespace=""):
    in_file = read_parameters(path, namespace, "grounding")
    with ros_context(ros_arguments(namespace, path)):
        settings = SettingsNode("grounding", ()).settings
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
        ("/**:\n  ros__parameters:\n    max_range_m: 1,5\n", "'max_range_m' is '1,5'"),
    ],
)
def test_a_file_that_would_not_work_names_the_cause(tmp_path, text, cause):
    (tmp_path / "p.yaml").write_text(text)
    with pytest.raises(SettingsError, match=cause):
        settings_from(tmp_path / "p.yaml", "robot")


def test_an_option_beats_the_nodes_own_section(tmp_path):
    (tmp_path / "p.yaml").write_text(f"/**:\n{BODY}/**/pick:\n  ros__parameters:\n    side: left\n")
    with ros_context(ros_arguments("", tmp_path / "p.yaml", {"side": "right"})):
        assert SettingsNode("pick", [PickSettings]).get_parameter("side").value == "right"


def test_a_missing_file_and_a_foreign_encoding_are_named(tmp_path):
    with pytest.raises(SettingsError, match=r"p\.yaml: No such file"):
        settings_from(tmp_path / "p.yaml")
    (tmp_path / "p.yaml").write_text(f"/**:\n{BODY}", "cp1252")
    with pytest.raises(SettingsError, match="UTF-8"):
        settings_from(tmp_path / "p.yaml")
