"""Generated uint8 RGB clips whose coming frames can be known."""

import cv2
import numpy as np

SIZE = 120, 168
LENGTH = 9


def texture(seed):
    """A colourful picture with detail at several scales, large enough to move about in."""
    rng = np.random.default_rng(seed)
    octaves = [rng.normal(size=(side, side, 3)) for side in (30, 90, 300)]
    picture = sum(cv2.resize(o, (900, 900), interpolation=cv2.INTER_CUBIC) for o in octaves)
    return (128 + 25 * picture).clip(0, 255).astype(np.uint8)


def page(seed):
    """Lines of small black strokes on white."""
    rng = np.random.default_rng(seed)
    ink = rng.random((300, 900)).repeat(3, axis=0) < 0.3
    ink[np.arange(900) % 20 >= 9] = False
    return np.dstack([np.where(ink, 0, 255).astype(np.uint8)] * 3)


def checkerboard(side):
    y, x = np.indices((900, 900)) // side
    return np.dstack([(20 + 200 * ((y + x) % 2)).astype(np.uint8)] * 3)


def pan(scene, velocity, size=SIZE):
    """The scene moving by `(dy, dx)` pixels per frame."""
    frames = []
    for time in range(LENGTH):
        y, x = 380 - (time - 4) * np.array(velocity)
        mode = cv2.INTER_LANCZOS4 | cv2.WARP_INVERSE_MAP
        matrix = np.array([[1, 0, x], [0, 1, y]], float)
        frames.append(cv2.warpAffine(scene, matrix, size[::-1], flags=mode))
    return np.stack(frames)


def zoom(scene):
    """Smooth motion that no few velocities explain, as in real footage."""
    matrices = (cv2.getRotationMatrix2D((84, 60), 2 * t, 1.03**t) for t in range(LENGTH))
    return np.stack([cv2.warpAffine(scene, m, SIZE[::-1], borderMode=4) for m in matrices])


def with_part(clip, other, rows=slice(None), columns=slice(None)):
    clip = clip.copy()
    clip[:, rows, columns] = other[:, rows, columns]
    return clip


def with_ball(clip, start, velocity):
    clip = clip.copy()
    for time, frame in enumerate(clip):
        y, x = (np.array(start) + time * np.array(velocity)).tolist()
        cv2.circle(frame, (x, y), 4, (255, 255, 200), -1)
    return clip


def with_logo(clip):
    """A white cross with a black outline, and its mask."""
    cross = np.zeros(clip.shape[1:3], np.uint8)
    cross[57:62, 60:110] = cross[40:80, 82:87] = 1
    outline = cv2.dilate(cross, np.ones((5, 5))) > 0
    clip = clip.copy()
    clip[:, outline], clip[:, cross > 0] = 0, 255
    return clip, outline
