"""Object detectors, which give labelled boxes. Each is a `core.interfaces.Detector`."""
