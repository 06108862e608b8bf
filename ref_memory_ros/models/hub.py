"""How the files of models are found, with no use of the network once they are here."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from ref_memory_ros.core.errors import ModelError
from ref_memory_ros.models.revisions import REVISIONS

log = logging.getLogger(__name__)
T = TypeVar("T")
WEIGHTS = "model.safetensors"
_HUB_REMEDY = "Check the name, and run `ref-memory download` with access to huggingface.co."


def default_cache() -> Path:
    """Holds only what can be made again."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "ref_memory_ros")


@contextmanager
def loading(what: str, remedy: str) -> Iterator[None]:
    """Turn whatever a library raises while it loads a model into a ModelError with the remedy."""
    try:
        yield
    except ModelError:
        raise
    except ImportError as error:
        raise ModelError(
            f"Cannot load {what}: {error}. Install it with: "
            f"{sys.executable} -m pip install {error.name or 'the missing package'}"
        ) from error
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"Cannot load {what}: {cause} ({type(error).__name__}). {remedy}"
        ) from error


def is_cached(name: str) -> bool:
    """Whether the weights of a model on the Hugging Face hub are on this machine."""
    return isinstance(try_to_load_from_cache(name, WEIGHTS, revision=REVISIONS.get(name)), str)


def hub_file(name: str, file: str) -> Path:
    """One file of a model on the Hugging Face hub."""
    revision = REVISIONS.get(name)
    if isinstance(cached := try_to_load_from_cache(name, file, revision=revision), str):
        return Path(cached)
    log.info("Downloading %s of %s. This happens once.", file, name)
    with loading(name, _HUB_REMEDY):
        return Path(hf_hub_download(name, file, revision=revision))


def hub_version(name: str) -> str:
    """The commit whose weights are on this machine."""
    return hub_file(name, WEIGHTS).parent.name


def from_hub(load: Callable[..., T], name: str, **options: Any) -> T:
    """Call a Hugging Face loader on the local cache, and use the network only if that fails."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    name = str(Path(name).expanduser())
    with loading(name, _HUB_REMEDY):
        if Path(name).is_dir():
            return load(name, **options)
        revision = REVISIONS.get(name)
        try:
            # Given a name, even with local_files_only, a loader may still ask the hub about it.
            config = hf_hub_download(name, "config.json", revision=revision, local_files_only=True)
            return load(str(Path(config).parent), **options)
        except Exception:  # Loaders report a half-filled cache with many kinds of error.
            log.info("Downloading %s. This happens once.", name)
            return load(name, revision=revision, **options)
