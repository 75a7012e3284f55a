"""Recognition experiments on images and music."""
