"""Whether two views are of one thing: a learned embedding, and calibrated odds."""
