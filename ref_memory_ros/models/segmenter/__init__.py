"""The learned segmenter: a small network votes for boxes, and SAM outlines what is in them."""
