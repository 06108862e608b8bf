from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.sim.dataset import write_dataset
from ref_memory_ros.sim.generated import KINDS, generate_items, make_item
from ref_memory_ros.sim.scans import load_scans
from ref_memory_ros.sim.world import World

pytestmark = pytest.mark.slow


def write_scan(folder: Path, scale: float = 1.0) -> None:
    """A blue can that stands away from its file's origin."""
    item = make_item("can", "blue")
    lines = [f"v {x + 0.2} {y} {z - 0.1}" for x, y, z in item.surface.vertices_m * scale]
    lines += [f"vt {u} {1 - v}" for u, v in item.surface.uv]
    lines += ["f " + " ".join(f"{i}/{i}" for i in face) for face in item.surface.faces + 1]
    folder.mkdir()
    (folder / "mesh.obj").write_text("\n".join(lines))
    Image.fromarray(item.texture).save(folder / "texture.png")


def test_descriptions_are_plain_words() -> None:
    assert make_item("mug", "red", "striped").description == "the red striped mug"
    assert make_item("can", "blue", label="SOUP").description == "the blue can that says soup"
    with pytest.raises(InputError, match="choose from mug"):
        make_item("teapot", "red")


@pytest.mark.parametrize("kind", KINDS)
def test_every_size_fits_the_gripper(kind: str) -> None:
    assert all(make_item(kind, "red", size=size).fits(PickSettings()) for size in (0, 1))


@pytest.mark.parametrize("seed", range(4))
def test_only_twins_share_a_description(seed: int) -> None:
    items = generate_items(seed, count=8, look_alikes=2, twins=1)
    assert len({item.name for item in items}) == 8
    assert len({item.description for item in items}) == 7
    np.testing.assert_array_equal(items[0].texture, items[7].texture)
    np.testing.assert_array_equal(items[0].corners_m, items[5].corners_m)
    assert (items[0].texture != items[5].texture).any()


def test_a_scan_stands_on_the_table_in_its_own_colours(tmp_path: Path) -> None:
    write_scan(tmp_path / "005_soup_can")
    (tmp_path / "objects.json").write_text('{"005_soup_can": {"mass_kg": 0.3}}')
    (item,) = load_scans(tmp_path)
    assert "soup can" in item.description and item.mass_kg == 0.3
    with World([item]) as world:
        assert world.corners_m(item.name)[:, 2].min() == pytest.approx(-0.17, abs=0.001)
        red, _, blue = np.median(world.frame().rgb[world.masks()[item.name]], axis=0)
    assert blue > 2 * red


def test_unusable_scans_are_explained(tmp_path: Path) -> None:
    with pytest.raises(InputError, match="no scans"):
        load_scans(tmp_path)
    write_scan(tmp_path / "can", scale=1000)
    with pytest.raises(InputError, match="metres"):
        load_scans(tmp_path)
    (tmp_path / "can" / "mesh.obj").write_text("not a mesh")
    with pytest.raises(InputError, match=r"mesh\.obj"):
        load_scans(tmp_path)
    (tmp_path / "objects.json").write_text("{")
    with pytest.raises(InputError, match=r"objects\.json"):
        load_scans(tmp_path)


def test_written_labels_frame_their_objects(tmp_path: Path) -> None:
    items = [make_item("box", "blue"), make_item("ball", "red")]
    assert 'names: ["ball", "box"]' in write_dataset(tmp_path, items, pictures=3).read_text()
    pictures = sorted(tmp_path.glob("images/*/*.jpg"))
    assert [path.parent.name for path in pictures] == ["train", "train", "val"]
    for path in pictures:
        rgb = np.asarray(Image.open(path))
        labels = np.loadtxt(tmp_path / "labels" / path.parent.name / f"{path.stem}.txt")
        assert labels.shape == (2, 5)
        for category, x, y, _, _ in labels:
            assert rgb[int(y * 480), int(x * 640)].argmax() == (2 if category else 0)
    with pytest.raises(InputError, match="empty"):
        write_dataset(tmp_path, items, pictures=3)
