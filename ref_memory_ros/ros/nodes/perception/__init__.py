"""The perception node: camera topics in, tracks out."""
