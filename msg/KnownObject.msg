# An object in the memory, in view or not.
uint64 id
string title        # As in Title.
string description  # Its colour and kind, in English.
bool in_view
bool uncertain
float64 last_seen_s  # By the memory's clock, which is Unix time.
string where         # Where it was in the picture then, in English.
float64[] box        # The same as x1, y1, x2, y2, in shares of the picture from 0 to 1.
float64[] center_m   # Its centre then, in the frame of `objects`; empty without depth.
Expression[] expressions  # Oldest first.
Thumbnail[] thumbnails    # Newest first.
