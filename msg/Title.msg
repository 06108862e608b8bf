# What to call an object on a screen.
uint64 object_id
string text   # Its newest name as it was written, or else its colour and kind.
bool is_name  # Whether a person taught it.
