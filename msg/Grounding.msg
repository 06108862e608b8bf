# What the robot made of an utterance, or of a correction of one.
std_msgs/Header header
uint64 id            # For Correction.grounding_id; 0 if no object was mentioned.
string speaker
string text
string intent        # fetch, locate, correct, stop, chat and others: see docs/conversation.md.
string mention       # The words that pick out the object.
string status        # grounded, ambiguous or not_found; empty if no object was mentioned.
uint64 object_id     # 0 unless grounded.
bool corrected       # object_id comes from a correction. The ranking is still the one before it.
bool halts           # Whatever the arm is doing for an earlier command should end.
Candidate[] ranking  # Best first.
string say           # The reply in words.
string language      # Of the reply: en, it, de, es, fr or zh.
uint64 destination_id  # For a place, the object to put it on, in or by; otherwise 0.
string relation        # For a place: one of the constants of the Place action; otherwise empty.
