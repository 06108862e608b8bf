"""Reads what comes from outside: recordings, image messages and data files."""
