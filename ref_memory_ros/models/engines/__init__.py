"""Runs a network on torch or OpenVINO, at the precision that suits the computer."""
