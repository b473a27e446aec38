"""`scenes`: generated footage with pans, zoom, shake, forward driving and occlusion."""

import cv2
import numpy as np

from fdtn_tf.config import DataConfig
from fdtn_tf.data.augment import may_be_uneven
from fdtn_tf.data.contract import SPLITS
from fdtn_tf.data.footage import FootageSampler
from fdtn_tf.data.paths import film, film_part, log_uniform, random_path
from fdtn_tf.data.segments import with_channels
from fdtn_tf.files import user_path
from fdtn_tf.media.frames import to_bytes
from fdtn_tf.media.images import read_image
from fdtn_tf.media.read import list_images

_PAINTINGS = 12
_SIDE = 384
Size = tuple[int, int]


def sampler(config: DataConfig, split: str) -> FootageSampler:
    """Textures are generated per split, and joined by any photographs in `data_dir`."""
    painter = np.random.default_rng(SPLITS.index(split))
    paintings = _PAINTINGS // 2 if config.data_dir else _PAINTINGS
    textures = [_dead_leaves(painter) for _ in range(paintings)]
    if config.data_dir:
        photographs = list_images(user_path(config.data_dir))
        textures += [_fit(to_bytes(read_image(file))) for file in photographs]
    return _Scenes(config, split, [with_channels(texture, config.channels) for texture in textures])


class _Scenes(FootageSampler):
    def __init__(self, config: DataConfig, split: str, textures: list[np.ndarray]) -> None:
        super().__init__(config, split)
        self.textures = textures

    def clip(self, rng: np.random.Generator, number: int) -> np.ndarray:
        config = self.config
        size, is_even = (config.height, config.width), not may_be_uneven(config.context)
        return _scene(rng, self.textures, config.clip_length, size, is_even)


def _scene(
    rng: np.random.Generator, textures: list[np.ndarray], length: int, size: Size, is_even: bool
) -> np.ndarray:
    def texture() -> np.ndarray:
        return textures[rng.integers(len(textures))]

    speed = log_uniform(rng, 0.3, 14) if rng.random() < 0.85 else 0.0
    camera = random_path(rng, length, speed, is_even=is_even)
    if rng.random() < 0.2:
        clip = _drive(rng, texture(), 0.15 * camera, size)
    else:
        backdrop = _motion_blur(rng, texture(), camera)
        clip = np.stack([film(backdrop, pose, size) for pose in camera + _anywhere(rng, backdrop)])
    for _ in range(rng.choice(4, p=[0.2, 0.35, 0.25, 0.2])):
        # An object is either part of the scenery, at another depth, or followed by the camera.
        carried = camera * [1, 1, 0, 0] * rng.choice([0, 0.2, 1, rng.uniform(1, 2)])
        _add_object(rng, clip, texture(), carried, is_even)
    return _record(rng, clip)


def _anywhere(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    x, y = rng.uniform(0.25, 0.75, 2) * image.shape[1::-1]
    return np.array([x, y, rng.normal(0, 0.3), rng.uniform(-0.3, 0.35)])


def _motion_blur(rng: np.random.Generator, image: np.ndarray, path: np.ndarray) -> np.ndarray:
    width, height = (np.abs(path[-1, :2] - path[0, :2]) / len(path) * rng.uniform(0, 0.5)) + 1
    return (
        np.atleast_3d(cv2.blur(image, (int(width), int(height)))) if width + height > 3 else image
    )


def _drive(
    rng: np.random.Generator, image: np.ndarray, camera: np.ndarray, size: Size
) -> np.ndarray:
    """Forward motion between a floor and two walls, onto which `image` is projected."""
    y, x = np.indices(size, np.float32)
    vanishing = rng.uniform([-1.5, -0.3], [2.5, 0.8]) * size[::-1]
    x -= vanishing[0]
    y -= vanishing[1]
    nearness = np.maximum(np.abs(x) / log_uniform(rng, 200, 800), y / log_uniform(rng, 100, 250))
    speed = log_uniform(rng, 0.02, 0.2) / max(1.0, float(nearness.max()))
    origin = (
        _anywhere(rng, image)[:2] + vanishing - np.array(size[::-1]) / 2 + camera[:, :2]
    ).tolist()
    frames = []
    for time, (left, top) in enumerate(origin):
        scale = 1.4 / (1 + nearness * (speed * time))
        where = x * scale + left, y * scale + top
        frames.append(
            np.atleast_3d(cv2.remap(image, *where, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT))
        )
    return np.stack(frames)


def _add_object(
    rng: np.random.Generator,
    clip: np.ndarray,
    image: np.ndarray,
    carried: np.ndarray,
    is_even: bool,
) -> None:
    """Draws a textured shape with its own motion over `clip`, in place."""
    size = clip.shape[1], clip.shape[2]
    # An interpolator sees where an object ends up, so it can learn smaller and faster ones.
    smallest, fastest = (0.04, 14) if is_even else (0.08, 6)
    radius = log_uniform(rng, smallest, 0.5) * min(size) + 2
    path = carried + random_path(
        rng, len(clip), log_uniform(rng, 0.3, fastest), 0.15 / radius, is_even
    )
    side = int(4 * radius)
    angles = np.linspace(0, 2 * np.pi, rng.integers(4, 16), endpoint=False)
    outline = np.stack([np.cos(angles), np.sin(angles)], axis=1) * rng.uniform(
        0.5, 1.2, (len(angles), 1)
    )
    outline *= radius * np.array([log_uniform(rng, 0.15, 1.2), 1.5])
    mask = np.zeros((side, side), np.uint8)
    cv2.fillPoly(mask, [(outline + side / 2).astype(np.int32)], 255, cv2.LINE_AA)
    shape = _motion_blur(rng, mask[..., None], path) / np.float32(255)
    skin = _motion_blur(rng, film(image, _anywhere(rng, image), (side, side)), path)
    # Poses in the object's own axes, so that it turns about its centre.
    path[:, 2] += rng.normal(0, 0.7)
    offset = (path[:, :2] + rng.uniform(-0.5, 0.5, 2) * size[::-1]) @ [1, 1j]
    offset *= np.exp(path[:, 3] + 1j * path[:, 2])
    path[:, :2] = np.stack([offset.real, offset.imag], axis=1) + side / 2
    _paste(clip, skin, shape, path)


def _paste(clip: np.ndarray, skin: np.ndarray, opacity: np.ndarray, path: np.ndarray) -> None:
    """Blends `skin`, as filmed along `path`, into `clip`. Only the box that it covers is drawn."""
    size = clip.shape[1], clip.shape[2]
    for frame, pose in zip(clip, path, strict=True):
        alpha = film(opacity, pose, size, cv2.BORDER_CONSTANT, cv2.INTER_LINEAR)
        left, top, width, height = cv2.boundingRect((alpha > 0).view(np.uint8))
        if width:
            box = slice(top, top + height), slice(left, left + width)
            front = film_part(skin, pose, size, box, cv2.BORDER_REPLICATE)
            blend = cv2.blendLinear(front, frame[box], alpha[box], 1 - alpha[box])
            frame[box] = blend.reshape(front.shape)


def _record(rng: np.random.Generator, clip: np.ndarray) -> np.ndarray:
    """Sensor noise and compression."""
    if rng.random() < 0.4:
        noise = rng.standard_normal((*clip.shape[:3], 1), np.float32)
        noise *= log_uniform(rng, 0.5, 4)
        noisy = clip + noise
        clip = np.rint(noisy, out=noisy).clip(0, 255, out=noisy).astype(np.uint8)
    if rng.random() < 0.3:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 95))]
        for frame in clip:
            encoded = cv2.imencode(".jpg", frame, quality)[1]
            frame[:] = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED)).reshape(frame.shape)
    return clip


def _dead_leaves(rng: np.random.Generator) -> np.ndarray:
    """Overlapping shapes of all sizes, which have the statistics of natural images."""
    image: np.ndarray = np.full((2 * _SIDE, 2 * _SIDE, 3), 128, np.uint8)
    radii = np.sort(rng.uniform(1 / 200**1.5, 1 / rng.uniform(3, 10) ** 1.5, 2500) ** (-1 / 1.5))
    contrast = rng.uniform(25, 70)
    for radius in [200] * 20 + radii[::-1].tolist():
        # Plain floats, since NumPy is slow on three numbers. OpenCV clips the colour.
        shade, *tints = rng.standard_normal(4).tolist()
        colour = [128 + contrast * (shade + 0.3 * tint) for tint in tints]
        x, y = 2 * _SIDE * rng.random(), 2 * _SIDE * rng.random()
        spokes = rng.standard_normal((3, 2)).tolist()
        if rng.random() < 0.5:
            cv2.circle(image, (int(x), int(y)), int(radius), colour, cv2.FILLED)
        else:
            corners = [(int(x + radius * dx), int(y + radius * dy)) for dx, dy in spokes]
            cv2.fillConvexPoly(image, np.array(corners, np.int32), colour)
    grain = cv2.resize(rng.normal(0, rng.uniform(2, 12), (_SIDE // 2,) * 2), image.shape[:2])
    levels = np.floor(grain).astype(np.int16)
    image = cv2.add(image, cv2.merge([levels] * 3), dtype=cv2.CV_8U)
    return _fit(cv2.GaussianBlur(image, (0, 0), rng.uniform(0.6, 1.6)))


def _fit(image: np.ndarray) -> np.ndarray:
    scale = min(1.0, _SIDE / min(image.shape[:2]))
    return np.atleast_3d(cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
