"""The contract of footage: single clips of any size, which are cropped and augmented."""

import abc
import dataclasses

import numpy as np

from fdtn_tf import catalog
from fdtn_tf.data import augment
from fdtn_tf.data.contract import Sampler


class FootageSampler(Sampler):
    """A subclass supplies `clip`, and gets batches that are cropped and, for training, varied."""

    @abc.abstractmethod
    def clip(self, rng: np.random.Generator, number: int) -> np.ndarray:
        """uint8 `[config.clip_length, H, W, config.channels]`, of any height and width.

        Footage of more than 8 bits is float32 on the same scale, from 0 to 255.

        Args:
            rng: This clip's own random numbers.
            number: The clip's place in the endless series, counted from 0 over all batches.
        """

    def batch(self, seed: int, index: int, rows: range) -> np.ndarray:
        """Makes only `rows`. Each row has its own random numbers, so it needs no other."""
        config = self.config
        row_rngs = self.random_numbers(seed, index).spawn(config.batch_size)
        batch = np.empty((len(rows), config.clip_length, *config.frame_shape), np.float32)
        for frames, row in zip(batch, rows, strict=True):
            rng = row_rngs[row]
            clip = self.clip(rng, index * config.batch_size + row)
            if self.split == "train" and config.augment:
                frames[:] = augment.edit(rng, augment.vary(rng, clip, config), config.context)
            else:
                frames[:] = augment.crop(rng, clip, config)
            frames /= 255
        return batch

    def with_scenes(self) -> Sampler:
        """Other splits than `train` stay as they are."""
        scene_rows = round(self.config.scenes_share * self.config.batch_size)
        if self.split != "train" or not scene_rows:
            return self
        config = dataclasses.replace(self.config, dataset="scenes", data_dir=self.config.stills_dir)
        scenes = catalog.resolve(catalog.dataset("scenes").factory)(config, self.split)
        return _Mixture(self, scenes, scene_rows)


class _Mixture(FootageSampler):
    """The last `added_rows` of each batch come from `added`, and the others from `main`."""

    def __init__(self, main: FootageSampler, added: FootageSampler, added_rows: int) -> None:
        super().__init__(main.config, main.split)
        self.main, self.added = main, added
        self.main_rows, self.added_rows = main.config.batch_size - added_rows, added_rows

    def used(self) -> dict[str, int]:
        return self.main.used() if self.main_rows else {}

    def describe(self) -> str:
        share = f"{self.added_rows} of every {self.config.batch_size} clips"
        return f"{self.main.describe()}, with generated scenes as {share}"

    def clip(self, rng: np.random.Generator, number: int) -> np.ndarray:
        # Each part numbers its own clips without gaps.
        index, row = divmod(number, self.config.batch_size)
        if row < self.main_rows:
            return self.main.clip(rng, index * self.main_rows + row)
        return self.added.clip(rng, index * self.added_rows + row - self.main_rows)
