"""What predictors and interpolators share."""

import dataclasses
from typing import Any, ClassVar, Generic, Self, TypeVar

import keras
import tensorflow as tf

from fdtn_tf.config import DataConfig, Settings
from fdtn_tf.layers.base import Tensors

Options = TypeVar("Options", bound=Settings)
_SMALLEST_SIDE = 32


class Network(keras.Model, Generic[Options]):
    """A model of the catalog, built at construction and serialised by its options.

    Args:
        frame_shape: `(H, W, C)` of the frames that it is made for.
        context: How many frames it sees.
        **options: The fields of `options_type`, and Keras's own arguments.
    """

    options_type: type[Options] = Settings  # type: ignore[assignment]  # No options.
    any_size: ClassVar[bool] = False  # Whether it also takes frames of other shapes.

    def __init__(
        self,
        frame_shape: tuple[int, int, int] = DataConfig().frame_shape,
        context: int = DataConfig.context,
        **options: Any,
    ) -> None:
        own = self.options_type.names()
        super().__init__(**{name: value for name, value in options.items() if name not in own})
        self.options: Options = self.options_type.pick(options)
        self.frame_shape = tuple(frame_shape)
        self.context = context
        self.create_layers()
        # Two frames and the smallest size make the same weights as any others, and sooner.
        shape = (_SMALLEST_SIDE, _SMALLEST_SIDE, frame_shape[2]) if self.any_size else frame_shape
        self.rollout(tf.zeros((1, 2, *shape)), 1)
        self.built = True

    def create_layers(self) -> None:
        """Creates the layers as attributes, from `options`, `frame_shape` and `context`."""
        raise NotImplementedError

    @property
    def parts(self) -> dict[str, keras.layers.Layer]:
        """The layers that are attributes of this network, by their names."""
        return {name: part for name, part in vars(self).items() if isinstance(part, keras.Layer)}

    def split(self, clips: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The frames of `clips` `[B, T, H, W, C]` that the network sees, and its targets."""
        return clips[:, : self.context], clips[:, self.context :]

    def rollout(self, frames: tf.Tensor, steps: int, seed: tf.Tensor | None = None) -> Tensors:
        """All outputs for `steps` targets, time on axis 1. `"frame"` is not yet clipped.

        A variational model samples with `seed`, two integers, and takes its mean without one.
        """
        raise NotImplementedError

    def call(self, frames: tf.Tensor, steps: int = 1) -> tf.Tensor:
        """The frames `[B, steps, H, W, C]` made from `frames` `[B, T, H, W, C]`, all in [0, 1]."""
        return tf.clip_by_value(self.rollout(frames, steps)["frame"], 0.0, 1.0)

    def build(self, input_shape: Any) -> None:
        """The layers build themselves in the first call."""

    def get_config(self) -> dict[str, Any]:
        """The arguments that make this network again, for Keras's serialisation."""
        own = {"name": self.name, "frame_shape": self.frame_shape, "context": self.context}
        return own | dataclasses.asdict(self.options)

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        """The network that `get_config` describes, with fresh weights."""
        return cls(**config)
