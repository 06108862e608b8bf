# A small picture of an object.
uint64 view_id  # 0: the thing as the camera sees it now.
uint8[] jpeg
