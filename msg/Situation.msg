# Where the dialogue and the memory stand now. Each message replaces the one before it.
string epoch     # Changes at a restart, a reset and the forgetting of a speaker.
uint64 revision  # Changes, within an epoch, whenever the memory does.
Title[] titles   # Of the objects in view, and of those that the fields below mention.

uint64 grounding_id    # Of the latest command; 0 if there is none to correct.
uint64 object_id       # What it is now taken to mean; 0 if that is open, or it has been stopped.
uint64 destination_id  # What that is to be put on, in or by; otherwise 0.
string question        # What the robot waits to be told: which, where, part or lesson; or empty.
uint64[] choices       # The objects that the question `which` offers, in the order it names them.
bool takes_place       # Whether a click on the table would say where to put the thing.
Explanation[] explanations  # Of the thing and then, if it has one, of its destination.

uint64 edit_id  # Of the edit that EditMemory can still undo; 0 if there is none.
string edit     # What that edit did, in English.
