"""Keeps what each network has answered, so that a run of the tests computes nothing twice.

The seam is the compiled network. Everything before and after it runs in every test, and an answer
is reused only for the very same bytes of input. The folder lasts for one run.
"""

import hashlib
import os
import pickle
import tempfile
from pathlib import Path

FOLDER_VARIABLE = "REF_MEMORY_TEST_CACHE"

is_on = True
"""The `uncached` marker turns it off for a test."""


def remembered(folder, model, inputs, compute):
    """What `compute` gives. Any worker may have worked it out, for this model and these arrays."""
    if not is_on:
        return compute()
    digest = hashlib.sha256(repr([model, *((it.dtype, it.shape) for it in inputs)]).encode())
    for each in inputs:
        digest.update(each.tobytes())
    path = folder / digest.hexdigest()
    if path.exists():
        return pickle.loads(path.read_bytes())
    outputs = compute()
    # Another worker finds the file whole or not at all.
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
        pickle.dump(outputs, file)
    Path(file.name).replace(path)
    return outputs


def install():
    """Put the cache before every network that this process loads through OpenVINO from now on."""
    from ref_memory_ros.models.engines import openvino_network

    folder = Path(os.environ[FOLDER_VARIABLE])

    class CachedNetwork(openvino_network.OpenVinoNetwork):
        def __init__(self, spec, runtime):
            super().__init__(spec, runtime)
            # The runtime names the device, the engine and the precision.
            self._model = spec.name, spec.version, str(runtime)

        def __call__(self, *inputs):
            run = super().__call__
            return remembered(folder, self._model, inputs, lambda: run(*inputs))

    openvino_network.OpenVinoNetwork = CachedNetwork
