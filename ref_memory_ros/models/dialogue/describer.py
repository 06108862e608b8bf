"""A causal language model with a LoRA adapter, which describes what a marked mention refers to."""

import json
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM, AutoTokenizer

from ref_memory_ros.core.text import clean, words
from ref_memory_ros.core.weight_files import WEIGHTS_FOLDER
from ref_memory_ros.language.transcript import Excerpt
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.hub import from_hub, loading

SHIPPED_ADAPTER = WEIGHTS_FOLDER / "describer.safetensors"
_MAX_NEW_TOKENS = 32
# A description is mostly copied from the prompt, so runs of it can be checked in one pass.
_COPIED_TOKENS = 4


def adapter_path(setting: str) -> Path:
    """The file that the `describer` setting names, which is either "shipped" or a path."""
    return SHIPPED_ADAPTER if setting == "shipped" else Path(setting).expanduser()


def fitted_on(adapter: Path) -> frozenset[str]:
    """The IDs of the dialogues that an adapter was trained on, and must not be scored on."""
    with safe_open(adapter, "pt") as file:
        return frozenset(json.loads(file.metadata()["fitted_on"]))


class LoraDescriber:
    """A `Describer` that generates its descriptions.

    Args:
        runtime: Gives the device and the precision. torch runs the model, whatever the engine.
        adapter: The adapter's safetensors file, which names the model that it was trained on.

    Raises:
        ModelError: The adapter or that model cannot be loaded.
    """

    def __init__(self, runtime: Runtime, adapter: Path) -> None:
        self._device = runtime.device
        with loading(str(adapter), "`ref-memory train-dialogue generator` makes such a file."):
            with safe_open(adapter, "pt") as file:
                base, scale = file.metadata()["base"], float(file.metadata()["scale"])
            self._tokenizer = from_hub(AutoTokenizer.from_pretrained, base)
            model = from_hub(AutoModelForCausalLM.from_pretrained, base, dtype=runtime.dtype)
            _merge(model, load_file(adapter), scale)
        self._model = model.to(runtime.device)
        self._line_end = self._tokenizer.encode("a\n", add_special_tokens=False)[-1]

    def describe(self, excerpt: Excerpt) -> str:
        """Describe the marked referent in a line. If no words come, give the mention itself."""
        prompt = self._tokenizer(excerpt.prompt(), return_tensors="pt").to(self._device)
        tokens = self._model.generate(
            **prompt,
            do_sample=False,
            max_new_tokens=_MAX_NEW_TOKENS,
            prompt_lookup_num_tokens=_COPIED_TOKENS,
            eos_token_id=self._line_end,
            pad_token_id=self._line_end,
        )[0, prompt["input_ids"].shape[1] :]
        line = str(self._tokenizer.decode(tokens, skip_special_tokens=True)).partition("\n")[0]
        return clean(line) if words(line) else excerpt.mention


@torch.no_grad()
def _merge(model: torch.nn.Module, adapter: dict[str, torch.Tensor], scale: float) -> None:
    """Add the adapter into the weights, so that it costs no time and needs no LoRA library."""
    for name in (key.removesuffix(".lora_A.weight") for key in adapter if ".lora_A." in key):
        change = adapter[f"{name}.lora_B.weight"].float() @ adapter[f"{name}.lora_A.weight"].float()
        is_linear = isinstance(model.get_submodule(name), torch.nn.Linear)
        # GPT-2's layers keep their weights transposed.
        model.get_parameter(f"{name}.weight").add_(scale * (change if is_linear else change.T))
