uint64 id       # Lasts across restarts, and is never used for another object.
float32[4] box  # x1, y1, x2, y2 in pixels.
string label
string[] names  # What people have taught that it is called, newest first.
Solid solid
bool uncertain  # It may be another object that looks alike, or a new thing.
