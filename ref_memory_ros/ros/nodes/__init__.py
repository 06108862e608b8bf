"""One package for each node. Its `node.py` holds the node, and the rest serve only that node."""
