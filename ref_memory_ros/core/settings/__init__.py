"""Every setting, with its type, default, bounds and description, in one group for each user."""
