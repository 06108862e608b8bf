# An object's 3D box, in the frame of the enclosing message.
bool valid                  # False where depth or a transform is missing.
geometry_msgs/Pose pose     # Its centre. On a table z points up and x is the longer level side.
geometry_msgs/Vector3 size  # Metres.
float32[] points            # x, y, z, x, y, z, ...: a sample of its surface.
