# Why the robot takes some words as it does.
string words      # As they were first said, whatever corrected them since.
string summary    # In English.
Reason[] reasons  # Best first, and only of objects that still exist.
