import logging
import subprocess
import sys

import numpy as np
import pytest
import skimage.data
import torch
import transformers
from sentence_transformers import SentenceTransformer

from ref_memory_ros.core.errors import ModelError
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.models.encoders import sentences, siglip
from ref_memory_ros.models.engines import runtime
from ref_memory_ros.models.engines.network import load_network
from ref_memory_ros.models.engines.network_spec import NetworkSpec
from ref_memory_ros.models.hub import from_hub
from ref_memory_ros.models.loader import Models
from ref_memory_ros.models.segmenter.sam import Sam
from ref_memory_ros.session import Session

pytestmark = [pytest.mark.slow, pytest.mark.uncached]

PICTURES = [skimage.data.coffee(), skimage.data.chelsea()[100:160, 120:200]]
TEXTS = ["mug", "My Tea Mug", "the striped 杯子, second from the left " * 12]
choose = runtime._choose.__wrapped__


def cosines(ours, theirs):
    theirs = np.asarray(theirs)
    return (ours * theirs).sum(1) / np.linalg.norm(theirs, axis=1)


@torch.inference_mode()
def test_the_default_runtime_embeds_as_the_models_own_libraries_do():
    models = Models(Settings())
    plain = from_hub(transformers.SiglipModel.from_pretrained, siglip.NAME)
    processor = from_hub(transformers.AutoImageProcessor.from_pretrained, siglip.NAME)
    tokens = from_hub(transformers.AutoTokenizer.from_pretrained, siglip.NAME)(
        [text.lower() for text in TEXTS], padding="max_length", max_length=64, truncation=True
    )
    pictures = plain.vision_model(**processor(images=PICTURES, return_tensors="pt")).pooler_output
    captions = plain.text_model(torch.tensor(tokens["input_ids"])).pooler_output
    meanings = from_hub(SentenceTransformer, sentences.NAME, device="cpu").encode(TEXTS)
    ours, eager = (
        np.array([each.instances().embed_cut_out(rgb, np.ones(rgb.shape[:2])) for rgb in PICTURES])
        for each in (models, Models(Settings(engine="torch", precision="float32")))
    )
    assert cosines(models.pictures().embed(PICTURES), pictures).min() > 0.99
    assert cosines(models.captions().embed(TEXTS), captions).min() > 0.99
    assert cosines(models.sentences().embed(TEXTS), meanings).min() > 0.99
    assert cosines(ours / np.sqrt(2), eager).min() > 0.98


def test_sam_outlines_through_openvino_as_through_torch():
    rgb, points = skimage.data.coffee(), np.array([[0.5, 0.3], [0.6, 0.7]])
    sams = (Sam(choose("cpu", "float32", engine, 0)) for engine in ("openvino", "torch"))
    ours, plain = (sam.at_points(sam.encode(rgb), points) for sam in sams)
    assert np.abs(ours.logits - plain.logits).mean() < 0.02 * np.abs(plain.logits).mean()


def test_a_network_is_converted_once_and_again_for_other_weights(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    built, rows = [], np.ones((3, 128), np.float32)

    def run(version):
        def build():
            built.append(torch.nn.Linear(128, 16))
            return built[-1]

        spec = NetworkSpec("layer", version, build, [rows[:1]], [0])
        return load_network(spec, choose("cpu", "float32", "openvino", 0))(rows)[0]

    first = run("one")
    assert first == pytest.approx(built[0](torch.tensor(rows)).detach().numpy(), abs=0.01)
    assert run("one") == pytest.approx(first) and len(built) == 1
    assert run("two") != pytest.approx(first)


def test_a_network_that_bfloat16_would_spoil_runs_in_float32():
    layer, rows = torch.nn.Linear(128, 16), np.linspace(0, 1, 128, dtype=np.float32)[None]
    exact, coarse = (
        layer(torch.tensor(rows)).detach().numpy(),
        choose("cpu", "bfloat16", "torch", 0),
    )
    for allows in (True, False):
        spec = NetworkSpec("layer", "", lambda: layer, [rows], [], allows_bfloat16=allows)
        assert np.allclose(load_network(spec, coarse)(rows)[0], exact, atol=1e-6) != allows


@pytest.mark.parametrize(
    ("features", "chosen"),
    [
        ({"avx2"}, "float32"),
        ({"avx2", "avx_vnni"}, "int8 and float32"),
        ({"avx512_vnni", "avx512_bf16"}, "int8 and bfloat16"),
    ],
)
def test_precision_follows_what_the_cpu_supports(monkeypatch, features, chosen):
    monkeypatch.setattr(runtime, "_cpu_features", lambda: features)
    assert str(choose("cpu", "auto", "auto", 0)) == f"cpu through openvino in {chosen}"


def test_int8_through_torch_is_refused():
    with pytest.raises(ModelError, match="needs OpenVINO"):
        Session.open(None, engine="torch", precision="int8")


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_without_a_gpu_auto_says_cpu_and_cuda_fails_clearly(caplog):
    with caplog.at_level(logging.INFO, "ref_memory_ros"):
        assert choose("auto", "auto", "auto", 0).device.type == "cpu"
    assert "no CUDA device found" in caplog.text
    with pytest.raises(ModelError, match="set device to 'auto'"):
        Session.open(None, device="cuda")


OFFLINE = """
import sys
asked = []
sys.addaudithook(
    lambda event, details: event in ("socket.connect", "socket.getaddrinfo", "socket.sendto")
    and asked.append(details)
)
import skimage.data
from ref_memory_ros.session import Session
with Session.open(None) as session:
    session.observe(skimage.data.coffee())
    assert session.ground("the spoon").ranking
    assert session.ground_all("pass me the cup")
assert not asked, asked
"""


def test_with_the_models_cached_nothing_asks_for_the_network():
    done = subprocess.run([sys.executable, "-c", OFFLINE], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
