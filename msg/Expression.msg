# Something that an object has been called.
string text
string speaker
string origin  # taught, assumed or denied.
uint64 id  # For Forget's expression_id.
float64 time_s  # When it was stored, in Unix time.
string written  # As anyone could say it, with its capitals: Ana's "my mug" is "Ana's mug".
