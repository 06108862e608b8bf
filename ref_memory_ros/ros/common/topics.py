"""The names of the topics and services that more than one module uses."""

COLOR, DEPTH, CAMERA_INFO = "color/image_raw", "depth/image_raw", "color/camera_info"
CAMERA_TOPICS = COLOR, DEPTH, CAMERA_INFO
DETECTIONS, PREVIEW = "detections", "preview/compressed"
TRACKS, OBJECTS = "tracks", "objects"
FINGERTIPS, OBSTACLES = "fingertips", "obstacles"
ROBOT_DESCRIPTION, JOINT_STATES = "robot_description", "joint_states"
CLICKS = "/clicked_point"
TRACK_THING, LOCATE_PIXEL = "track_thing", "locate_pixel"
SITUATION = "situation"
