"""Fine-tunes a causal language model with LoRA to describe a marked mention's referent."""

import json
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from tqdm import tqdm
from transformers import AutoModelForCausalLM, AutoTokenizer, get_linear_schedule_with_warmup

from ref_memory_ros.benchmarks.dialogue.dataset import Dialogue
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.text import words
from ref_memory_ros.language.transcript import WINDOWS
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.hub import from_hub, loading

_RANK, _SCALE = 8, 2
_BATCH = 4
_LEARNING_RATE = 8e-4
# With only three nouns to learn from, a model calls everything by one of them.
_OTHER_KINDS = ("one", "one", "mug", "bottle", "box", "tool", "toy", "bowl", "book", "shoe", "bird")
_SWAPPED_SHARE = 0.7

Example = tuple[list[int], list[int]]
"""The tokens of a prompt, and of its description."""


def train_generator(
    dialogues: Sequence[Dialogue], base: str, runtime: Runtime, epochs: int, seed: int, output: Path
) -> None:
    """Train a LoRA adapter on the gold descriptions, and write it as a safetensors file.

    Args:
        dialogues: The training data. The file records their IDs.
        base: The causal language model, as a hub name or a folder.
        runtime: The device and precision to train with.
        epochs: Each shows every mention once with one window, and the next uses the other window.
        seed: Seeds the weights, the noun swaps and the order.
        output: The file to write.

    Raises:
        InputError: No mention has a gold description.
        ModelError: `peft` or the base model cannot be loaded.
    """
    with loading("the LoRA trainer", "Check the installation of peft."):
        from peft import LoraConfig, get_peft_model, get_peft_model_state_dict

    rng = random.Random(seed)
    torch.manual_seed(seed)
    passes = [[p for d in dialogues for p in examples(d, epoch, rng)] for epoch in range(epochs)]
    if not passes[0]:
        raise InputError("No mention has the descriptions gt_manual_3 and gt_manual_7 to learn.")
    tokenizer = from_hub(AutoTokenizer.from_pretrained, base)
    batches = [batch for pairs in passes for batch in _batches(pairs, tokenizer, rng)]
    model = from_hub(AutoModelForCausalLM.from_pretrained, base, dtype=runtime.dtype)
    lora = LoraConfig(r=_RANK, lora_alpha=_RANK * _SCALE, target_modules="all-linear")
    adapted = get_peft_model(model, lora).to(runtime.device).train()
    trained = [each for each in adapted.parameters() if each.requires_grad]
    optimizer = torch.optim.AdamW(trained, _LEARNING_RATE)
    schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 20, len(batches))
    for batch in (progress := tqdm(batches, "Description generator", unit="step")):
        with torch.autocast(runtime.device.type, enabled=runtime.dtype != torch.float32):
            loss = _loss(model, batch, runtime.device)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        progress.set_postfix(loss=f"{loss.item():.2f}", refresh=False)
    tensors = {
        name.removeprefix("base_model.model."): value.detach().half().cpu()
        for name, value in get_peft_model_state_dict(adapted).items()
    }
    fitted_on = json.dumps(sorted(each.id for each in dialogues))
    save_file(tensors, output, {"base": base, "scale": str(_SCALE), "fitted_on": fitted_on})


def examples(dialogue: Dialogue, epoch: int, rng: random.Random) -> Iterator[tuple[str, str]]:
    """Yield a prompt and its gold description for each mention that has one.

    `epoch` chooses each mention's window. In most pairs, the topic's noun is swapped for another
    throughout.
    """
    kind = topic(dialogue)
    noun = re.compile(rf"\b(?:{re.escape(kind)}|{re.escape(kind[:-1])}ie(?=s))(?=s?\b)", re.I)
    by_window = zip(*(dialogue.excerpts(window, kind) for window in WINDOWS), strict=True)
    for index, versions in enumerate(by_window):
        which = (index + epoch) % len(WINDOWS)
        excerpt, marked = versions[which]
        if description := marked.descriptions.get(f"gt_manual_{WINDOWS[which]}"):
            other = rng.choice(_OTHER_KINDS) if rng.random() < _SWAPPED_SHARE else None
            prompt = excerpt.prompt()
            yield (
                (noun.sub(other, prompt), noun.sub(other, description))
                if other
                else (prompt, description)
            )


def topic(dialogue: Dialogue) -> str:
    """The dialogue's head noun: the word that its gold descriptions most often add to a mention.

    It is "one" if they add none.
    """
    added = Counter(
        word
        for excerpt, marked in dialogue.excerpts(0)
        for word in words(marked.descriptions.get("gt_manual_3", ""))
        if word not in ("the", "with", *words(excerpt.mention))
    )
    return added.most_common(1)[0][0] if added else "one"


def _batches(
    pairs: Sequence[tuple[str, str]], tokenizer: Any, rng: random.Random
) -> list[list[Example]]:
    """Examples of like length go together, since padding costs as much as text."""
    encoded = [
        (tokenizer.encode(prompt), tokenizer.encode(f" {answer}\n", add_special_tokens=False))
        for prompt, answer in pairs
    ]
    encoded.sort(key=lambda example: len(example[0]) + len(example[1]))
    batches = [encoded[at : at + _BATCH] for at in range(0, len(encoded), _BATCH)]
    return rng.sample(batches, len(batches))


def _loss(model: Any, batch: Sequence[Example], device: torch.device) -> torch.Tensor:
    """Over the descriptions only, which also spares the output layer most of the tokens."""
    rows = [torch.tensor(prompt + answer) for prompt, answer in batch]
    tokens = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True).to(device)
    scored = torch.zeros_like(tokens, dtype=torch.bool)
    for row, (prompt, answer) in enumerate(batch):
        scored[row, len(prompt) : len(prompt) + len(answer)] = True
    hidden = model.base_model(tokens, use_cache=False).last_hidden_state
    logits = model.get_output_embeddings()(hidden[:, :-1][scored[:, 1:]])
    return torch.nn.functional.cross_entropy(logits.float(), tokens[scored])
