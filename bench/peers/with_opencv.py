"""OpenCV's mean shift on the CPU."""

import cv2
from job import THREADS, Array, Call, serve

cv2.setNumThreads(THREADS)


def pyramid_filter(picture: Array, sp: int, sr: int, levels: int) -> Call:
    result = picture.copy()
    return lambda: cv2.pyrMeanShiftFiltering(picture, sp, sr, result, levels)


serve(pyramid_filter)
