"""The clips that an evaluation scores."""

import functools
import itertools
from collections.abc import Iterator, Sized

import numpy as np

from fdtn_tf.config import DataConfig
from fdtn_tf.data import augment, batches
from fdtn_tf.data.library import Library
from fdtn_tf.media.frames import to_unit

GENERATED_CLIPS = 256
Example = tuple[str, np.ndarray]  # A name, and float32 frames `[context + horizon, H, W, C]`.


def examples(
    config: DataConfig, split: str, limit: int, seed: int, crop: bool
) -> Iterator[Example]:
    """Windows from every source of real footage, or seeded clips of a generated data set.

    Args:
        config: The data set and the length of a clip.
        split: Its part.
        limit: At most this many clips; 0 is all that are stored, or `GENERATED_CLIPS`.
        seed: Of generated clips.
        crop: Whether footage is cut to the size in `config`.
    """
    rng = np.random.default_rng(seed)
    if isinstance(sampler := batches.open_sampler(config, split), Library):
        for name, clip in itertools.islice(sampler.survey(config.clip_length), limit or None):
            yield name, to_unit(augment.crop(rng, clip, config) if crop else clip)
        return
    if isinstance(sampler, Sized):
        limit = min(limit or len(sampler), len(sampler))
    make = functools.partial(
        batches.make_batch, config, split, [(sampler, config.batch_size)], seed
    )
    clips = itertools.chain.from_iterable(map(make, itertools.count()))
    for number, clip in enumerate(itertools.islice(clips, limit or GENERATED_CLIPS)):
        yield f"{config.dataset} {number}", clip
