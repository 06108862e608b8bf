# Something that an object has been called.
string text
string speaker
string origin  # taught, assumed or denied.
uint64 id  # For Forget's expression_id.
