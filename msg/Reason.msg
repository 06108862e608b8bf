# A Candidate, with the reason for its rank in words.
uint64 object_id
float32 probability
float32 visual
float32 memory
string recalled  # Empty if it has been forgotten since.
string text      # In English.
