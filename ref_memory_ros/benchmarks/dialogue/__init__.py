"""`benchmark dialogue`: references in conversation, beside Willemsen et al. (2023)."""
