"""`ref-memory benchmark reid`."""

from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from ref_memory_ros.cli.options import AsJson, Assignments, given_settings
from ref_memory_ros.cli.output import print_figures
from ref_memory_ros.core.settings.session import Settings, parse_settings


def command(
    data: Annotated[Path, typer.Option(help="A folder with instances.jsonl and its photos.")],
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """How often a thing is known again from one or two photos, and a stranger is not."""
    from ref_memory_ros.benchmarks import reid
    from ref_memory_ros.benchmarks.common.embedding_cache import CachedModels
    from ref_memory_ros.identity.model import load_reid_model
    from ref_memory_ros.perception.view_encoder import ViewEncoder
    from ref_memory_ros.session import Session
    from ref_memory_ros.training.identity.odds import fit_photos

    settings = parse_settings(Settings, given_settings(assignments))
    models, reid_model = CachedModels(settings), load_reid_model(settings.identity_weights)
    with TemporaryDirectory() as folder:

        def open_session(others: reid.Photos) -> Session:
            """The shipped odds may have been fitted on these very photos, so they are not used."""
            weights = Path(folder, sha256(repr(list(others)).encode()).hexdigest())
            if not weights.exists():
                replace(
                    reid_model, photos=fit_photos(others, ViewEncoder(models, reid_model))
                ).save(weights)
            return Session(
                None, settings.model_copy(update={"identity_weights": str(weights)}), models
            )

        print_figures(reid.run(reid.read_photos(data.expanduser()), open_session), as_json)
