"""Our speed beside that of plain eager PyTorch, in one run."""
