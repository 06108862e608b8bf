"""Fits what lets the pretrained networks run faster: the int8 calibration and the padding."""
