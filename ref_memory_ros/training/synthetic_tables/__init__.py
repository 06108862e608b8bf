"""Random cluttered tables with exact masks, on which the segmenter and identity are fitted."""

import ref_memory_ros.sim  # noqa: F401  It chooses MuJoCo's renderer, so it must come first.
