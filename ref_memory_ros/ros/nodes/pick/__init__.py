"""The pick node, which serves the `pick` action and moves the arm."""
