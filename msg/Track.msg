# A thing followed from frame to frame.
uint64 id       # Short-lived, and no object ID.
float32[4] box  # x1, y1, x2, y2 in pixels.
string label    # The detector's class; empty if only the segmenter found it.
float32 score
bool occluded
Solid solid
Embedding[] embeddings
uint8[] thumbnail_jpeg
