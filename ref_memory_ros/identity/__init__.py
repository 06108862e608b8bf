"""Re-identification: decides which known object each track is, and how sure that is.

`registry` binds tracks to object IDs that last. It asks `matching`, which weighs place against the
looks that `scoring` compares, with the learned `model`, against each object's `gallery` of views.
"""
