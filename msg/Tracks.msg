# All that perception makes of one frame.
std_msgs/Header header          # The time of capture, and the frame of every pose.
geometry_msgs/Pose camera_pose  # Of the optical frame.
uint32 width                    # Of the picture that the boxes are in.
uint32 height
Track[] tracks
float32 delay_s                 # From the picture's arrival at perception to this message.
