"""Prints the processor seconds that OpenCV's CSRT takes to update on the frames of an `.npz` file.

It is a program of its own, because CSRT is in another build of OpenCV than the one that trackpipe uses.
"""

import sys
import time

import cv2
import numpy as np

if __name__ == "__main__":
    cv2.setNumThreads(1)
    clip = np.load(sys.argv[1])
    first, *frames = np.ascontiguousarray(clip["frames"][..., ::-1])
    tracker = cv2.TrackerCSRT.create()  # type: ignore[attr-defined]
    tracker.init(first, clip["box"].round().astype(int).tolist())
    began = time.process_time()
    for frame in frames:
        tracker.update(frame)
    print(time.process_time() - began)
