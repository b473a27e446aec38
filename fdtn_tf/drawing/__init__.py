"""How the local FDTN sees and draws frames, written once for OpenCV and TensorFlow."""
