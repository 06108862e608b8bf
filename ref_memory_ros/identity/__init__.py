"""Re-identification: decides which known object each track is, and how sure that is.

The words that this package and the memory rely on:

- A *thing* is something physical in front of the camera.
- A *track* is a thing as perception follows it from frame to frame. Its ID lasts for seconds.
- An *object* is the memory's record of a thing. Its ID lasts, and names are attached to it. A thing
  in view goes by the ID of the object that it is taken for, which code here calls `thing_id`.
- A *view* is how a thing looked at one moment: its embeddings and a thumbnail. An object's stored
  views are its *gallery*.
- A *doubt* holds the chances of each object that a thing may be. An object with one is *uncertain*.
- A *stranger* is a thing that the memory has no object for.
- A *newcomer* is an object that was made for an apparent stranger, and may duplicate an older one.
- *Twins* are objects that cannot be told apart by looks.
- A *bearer* of a name is an object that has been taught that name.

`registry` binds tracks to object IDs that last. It asks `matching`, which weighs place against the
looks that `scoring` compares, with the learned `model`, against each object's `gallery` of views.
`corrections` changes the binding when a person says which object a thing is.
"""
