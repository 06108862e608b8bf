"""Where the small trained weights that ship in the package are."""

from pathlib import Path

WEIGHTS_FOLDER = Path(__file__).parents[1] / "weights"
