"""From depth readings to points, the table among them, and 3D boxes."""
