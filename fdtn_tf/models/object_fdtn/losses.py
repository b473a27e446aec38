"""The own loss of `fdtn_objects`. Its targets come from the clip's frames alone."""

import numpy as np
import tensorflow as tf

from fdtn_tf.layers.base import Block, Tensors
from fdtn_tf.models.object_fdtn import ObjectFDTN
from fdtn_tf.models.object_fdtn.features import UNKNOWN
from fdtn_tf.models.object_fdtn.matching import brightness, unexplained
from fdtn_tf.models.object_fdtn.memory import TrackMemory
from fdtn_tf.models.object_fdtn.twins import untangled

_LEAST_MASS = 1.0  # An object with less ink than one white pixel is a leftover, and has no track.
_SHORTENED_EVERY = 16  # One track in this many loses its start, as if its clip had few frames.
_LEAST_CHANCE = 1e-5  # A place that is less likely was most probably measured wrongly.


class TrackLoss(Block):
    """The cross-entropy of the Transform Model's forecast, on tracks from this and earlier clips.

    Finding a track costs about a hundred times more than learning from it, so they are remembered.
    """

    def __init__(self, network: ObjectFDTN) -> None:
        super().__init__()
        self.memory = TrackMemory(network.context + network.options.horizon)

    def __call__(self, network: ObjectFDTN, outputs: Tensors, clips: tf.Tensor) -> tf.Tensor:
        """Remembers the tracks in `clips` `[B, T, H, W, C]`. It needs no `outputs`."""
        self.memory.add(*whole_tracks(network, clips))
        tracks = self.memory.sample(network.options.replayed_tracks)
        seen, future = tracks[:, :, : network.context], tracks[:, :, network.context :]
        chance = network.steer(_some_shortened(seen)).chance(future)
        return -tf.reduce_mean(tf.math.log(chance + _LEAST_CHANCE))


def whole_tracks(network: ObjectFDTN, clips: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The tracks that a prediction would start from, continued through the rest of `clips`.

    Returns:
        Tracks `[B K, 2, T]`, and `[B K]`: 1 for those of a real object, and else 0.
    """
    matcher, count = network.matcher, network.options.objects
    seen, truth = network.split(clips)
    state = network.separated(tf.unstack(seen, axis=1))
    pictures = brightness(matcher.inverse_transform(network.spectra(state)))

    def follow(arguments: tuple[tf.Tensor, tf.Tensor]) -> tf.Tensor:
        objects, left = arguments
        tracks = []
        for index in range(count):  # Each in what those before it leave, as separation does.
            spectrum = matcher.transform(objects[index : index + 1])
            places = matcher.find(spectrum, matcher.transform(left))
            left = unexplained(left, matcher.draw(spectrum, places))
            tracks.append(tf.transpose(places))
        return tf.stack(tracks)

    per_clip = tf.reshape(pictures, [-1, count, *network.size, 1])
    future = tf.map_fn(follow, (per_clip, brightness(truth)), fn_output_signature=tf.float32)
    tracks = untangled(tf.concat([state["tracks"], future], axis=3), per_clip)
    is_real = tf.cast(tf.reduce_sum(pictures, axis=[1, 2, 3]) >= _LEAST_MASS, tf.float32)
    return tf.reshape(tracks, [-1, *tracks.shape[2:]]), is_real


def _some_shortened(tracks: tf.Tensor) -> tf.Tensor:
    """`tracks` `[N, 2, T]`, of which a few keep only their newest 2, 3, ... places."""
    count, _, length = tracks.shape
    is_lost = np.zeros((count, 1, length), bool)
    for number, row in enumerate(is_lost[::_SHORTENED_EVERY]):
        row[:, : number % (length - 1)] = True
    return tf.where(is_lost, UNKNOWN, tracks)
