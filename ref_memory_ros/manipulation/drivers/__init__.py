"""What stands between the `Arm` protocol and a particular robot's messages."""
