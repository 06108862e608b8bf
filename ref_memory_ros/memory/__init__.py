"""The memory file, and what has been said of each object in it. Start at `memory.Memory`.

An *expression* is something that was said of an object, and an object's *history* is all of its
expressions. A *name* is a taught expression that holds wherever the object stands, and the objects
that were taught a name are its *bearers*. The `identity` package defines tracks, objects, views and
doubts.
"""
