"""Images and video, in and out. Frames are RGB, the way up that a viewer shows them."""
