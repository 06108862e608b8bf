"""Every setting, with its type, default, bounds and description, in groups by subject."""
