"""The ROS side of the commands that talk to running nodes: doctor, replay, say and others."""
