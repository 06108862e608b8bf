import logging
import subprocess
import sys
from unittest.mock import call, patch

import numpy as np
import pytest
import skimage.data
import torch
import transformers
from sentence_transformers import SentenceTransformer

from ref_memory_ros.benchmarks.intents.written_sets import read_utterances
from ref_memory_ros.core.errors import ModelError
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.types import Frame
from ref_memory_ros.models.encoders import multilingual, siglip
from ref_memory_ros.models.encoders.dino import Dino
from ref_memory_ros.models.encoders.sentences import Sentences
from ref_memory_ros.models.encoders.token_table import SparingUnigram, load_tokenizer
from ref_memory_ros.models.engines import runtime
from ref_memory_ros.models.engines.network import load_network
from ref_memory_ros.models.engines.network_spec import NetworkSpec
from ref_memory_ros.models.engines.runtime import choose_runtime, import_torch_if_used
from ref_memory_ros.models.hub import from_hub
from ref_memory_ros.models.loader import Models
from ref_memory_ros.models.segmenter.networks import SegmenterNetworks
from ref_memory_ros.session import Session

pytestmark = [pytest.mark.slow, pytest.mark.uncached]

PICTURES = [skimage.data.coffee(), skimage.data.chelsea()[100:160, 120:200]]
TEXTS = [
    "mug",
    "My Tea Mug",
    "the can with a torn blue label",
    "the striped 杯子, second from the left " * 12,
]
choose = runtime._choose.__wrapped__
PLAIN = choose("cpu", "float32", "torch", 0)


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
    assert cosines(models.pictures().embed(PICTURES), pictures).min() > 0.99
    assert cosines(models.crops().embed(PICTURES), pictures).min() > 0.95
    assert cosines(models.captions().embed(TEXTS), captions).min() > 0.96
    assert cosines(siglip.SiglipTexts(PLAIN).embed(TEXTS[:2]), captions[:2]).min() > 0.9999
    for encoder in (models.sentences(), models.multilingual()):
        library = from_hub(SentenceTransformer, encoder.name, device="cpu")
        meanings = library.encode([text.lower() for text in TEXTS])
        assert cosines(encoder.embed(TEXTS), meanings).min() > 0.99
    assert cosines(Sentences(PLAIN).embed(TEXTS), models.sentences().embed(TEXTS)).min() > 0.99
    ours, eager = (
        np.array([each.embed_cut_out(rgb, np.ones(rgb.shape[:2])) for rgb in PICTURES])
        for each in (models.instances(), Dino(PLAIN))
    )
    assert cosines(ours / np.sqrt(2), eager).min() > 0.98


def test_the_segmenters_networks_answer_through_openvino_as_through_torch():
    frame, boxes = Frame(skimage.data.coffee()), np.array([[0.3, 0.1, 0.7, 0.7]])
    ours, plain = SegmenterNetworks(choose_runtime(Settings())), SegmenterNetworks(PLAIN)
    encoding, meaning = (
        plain.backbones.sam.encode(frame.rgb),
        plain.backbones.dino.encode(frame.rgb),
    )

    def answers(networks):
        sam = networks.backbones.sam
        outlines = sam.in_boxes(encoding, boxes), sam.at_points(encoding, boxes[:, 2:])
        parts = *outlines, networks.votes(frame, encoding, meaning), sam.encode(frame.rgb)
        return [array for each in parts for array in vars(each).values()]

    for own, theirs in zip(answers(ours), answers(plain), strict=True):
        assert np.abs(own - theirs).mean() < 0.03 * np.abs(theirs).mean()


def test_the_sparing_tokenizer_splits_texts_as_the_librarys_does():
    ours, library = (each(multilingual.NAME, 256) for each in (SparingUnigram, load_tokenizer))
    written = [each.text.lower() for each in read_utterances("languages")]
    for text in [
        *written,
        *TEXTS,
        "",
        " ",
        "gib mir die grüne tasse!",
        "a\u0378b ﬁ x²",
        "дай чашку " * 200,
    ]:
        (ids, tokens), (true_ids, true_tokens) = ours(text), library(text)
        assert (ids, tokens.offsets) == (true_ids, true_tokens.offsets)


def test_a_network_is_converted_once_and_again_for_other_weights(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    built, rows = [], np.ones((3, 128), np.float32)

    def run(version):
        def build():
            built.append(torch.nn.Linear(128, 16))
            return built[-1]

        spec = NetworkSpec("layer", version, build, [rows[:1]], [(0, 0)])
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
        ({"avx2"}, "int8 and float32"),
        ({"avx512_vnni", "avx512_bf16"}, "int8 and bfloat16"),
    ],
)
def test_precision_follows_what_the_cpu_supports(monkeypatch, features, chosen):
    monkeypatch.setattr(runtime, "instruction_sets", lambda: features)
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    assert str(choose("cpu", "auto", "auto", 0)) == f"cpu through openvino in {chosen}"


def test_held_to_avx2_no_cpu_runs_in_bfloat16(monkeypatch):
    for name, value in runtime.AVX2_ONLY.items():
        monkeypatch.setenv(name, value)
    assert runtime.instruction_sets() == {"avx", "avx2"}
    assert choose("cpu", "auto", "auto", 0).precision == "float32"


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
class NoTorch:
    def find_spec(self, name, *_):
        if name in ("torch", "transformers"):
            raise ModuleNotFoundError(f"No module named '{name}'", name=name)
sys.meta_path.insert(0, NoTorch())
asked = []
sys.addaudithook(
    lambda event, details: event in ("socket.connect", "socket.getaddrinfo", "socket.sendto")
    and asked.append(details)
)
import skimage.data
from ref_memory_ros.conversation import Conversation
from ref_memory_ros.session import Session
with Session.open(None) as session:
    session.observe(skimage.data.coffee())
    assert session.ground("the spoon").ranking
    assert Conversation(session).respond("pass me the cup").answer
    assert session.ground_all("pass me the cup")
assert not asked, asked
try:
    Session.open(None, detector="detr").observe(skimage.data.coffee())
except Exception as error:
    print(type(error).__name__, error)
"""


def test_with_the_models_cached_nothing_asks_for_the_network_or_for_torch():
    done = subprocess.run([sys.executable, "-c", OFFLINE], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "ModelError" in done.stdout and "pip install torch torchvision" in done.stdout


@pytest.mark.parametrize(
    ("values", "is_used"),
    [
        ({"device": "cpu"}, False),
        ({"device": "cpu", "detector": "external"}, False),
        ({"device": "cpu", "detector": "detr"}, True),
        ({"device": "cpu", "segmenter": "none"}, True),
        ({"device": "cpu", "describer": "shipped"}, True),
        ({"engine": "torch"}, True),
    ],
)
def test_torch_is_imported_ahead_only_for_settings_that_use_it(values, is_used):
    with patch("importlib.import_module") as import_module:
        import_torch_if_used(Settings(**values))
    assert import_module.call_args_list == [call("torch")] * is_used
