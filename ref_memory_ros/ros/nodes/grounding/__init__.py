"""The grounding node: tracks and words in; answers, the target pose and pick goals out."""
