"""Finds the files of models, and uses the network only for those that are not in the cache."""

import ctypes
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from ref_memory_ros.core.errors import ModelError
from ref_memory_ros.models.revisions import FILES, REVISIONS, WEIGHTS

log = logging.getLogger(__name__)
T = TypeVar("T")
_TORCH_EXTRA = "torch", "torchvision", "transformers", "timm"
_HUB_REMEDY = "Check the name, and run `ref-memory download` with access to huggingface.co."


def default_cache() -> Path:
    """The folder for what can be made again, such as converted networks. It may be deleted."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "ref_memory_ros")


def release_freed_memory() -> None:
    """Loading a model leaves hundreds of MB of freed scraps, which glibc keeps until told."""
    getattr(ctypes.CDLL(None), "malloc_trim", int)(0)


@contextmanager
def loading(what: str, remedy: str) -> Iterator[None]:
    """Turn whatever a library raises while it loads a model into a ModelError.

    Args:
        what: The model, as the message names it after "Cannot load".
        remedy: The sentence that ends the message. A missing package has a remedy of its own.
    """
    try:
        yield
    except ModelError:
        raise
    except ImportError as error:
        missing = error.name or "the missing package"
        packages = " ".join(_TORCH_EXTRA) if missing in _TORCH_EXTRA else missing
        raise ModelError(
            f"Cannot load {what}: {error}. Install it with: "
            f"{sys.executable} -m pip install {packages}"
        ) from error
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"Cannot load {what}: {cause} ({type(error).__name__}). {remedy}"
        ) from error


def is_cached(name: str) -> bool:
    """Whether a model on the Hugging Face hub has been downloaded to this machine.

    A default model needs all of its `FILES`. For any other the weights are the sign, since they
    are loaded after its processor and its configuration.
    """
    if name in FILES:
        return all(_cached_file(name, file) for file in FILES[name])
    return any(_cached_file(name, file) for file in (WEIGHTS, "pytorch_model.bin"))


def hub_file(name: str, file: str) -> Path:
    """The path of one file of a model on the Hugging Face hub, which is downloaded if need be.

    Raises:
        ModelError: It is not in the cache and cannot be downloaded.
    """
    if cached := _cached_file(name, file):
        return cached
    log.info("Downloading %s of %s. This happens once.", file, name)
    with loading(name, _HUB_REMEDY):
        return Path(hf_hub_download(name, file, revision=REVISIONS.get(name)))


def hub_version(name: str) -> str:
    """The commit of a model on the hub. Those of its `FILES` that are missing are downloaded.

    Raises:
        ModelError: A file cannot be downloaded.
    """
    return _snapshot(name).name


def from_hub(load: Callable[..., T], name: str, **options: Any) -> T:
    """Load a model, a tokenizer or a processor. Once the model is cached, this uses no network.

    Args:
        load: A Hugging Face loader, such as `AutoModel.from_pretrained`.
        name: A model's name on the hub, or a folder.
        **options: Passed on to `load`.

    Raises:
        ModelError: The model cannot be found, downloaded or loaded.
    """
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with loading(name, _HUB_REMEDY):
        return load(_source(name), **options)


def _source(name: str) -> str:
    """What a loader is given. With a name it asks the hub, even under `local_files_only`."""
    if (folder := Path(name).expanduser()).is_dir():
        return str(folder)
    if name in FILES or is_cached(name):
        return str(_snapshot(name))
    # Only the loader knows which files of a user's model it needs.
    log.info("Downloading %s.", name)
    return name


def _snapshot(name: str) -> Path:
    """The model's folder in the cache, with every file that it is known to need."""
    for file in FILES.get(name, ()):
        hub_file(name, file)
    return hub_file(name, "config.json").parent


def _cached_file(name: str, file: str) -> Path | None:
    found = try_to_load_from_cache(name, file, revision=REVISIONS.get(name))
    return Path(found) if isinstance(found, str) else None
