"""Pictures for people: boxes and names over a camera frame, and the demo's film."""
