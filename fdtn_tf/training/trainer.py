"""One training step for every network of the catalog."""

import math
from collections.abc import Callable

import keras
import tensorflow as tf

from fdtn_tf.config import LossConfig
from fdtn_tf.errors import FdtnError
from fdtn_tf.models.base import Tensors
from fdtn_tf.models.network import Network
from fdtn_tf.training import gaps, losses
from fdtn_tf.training.adversarial import FrameAdversary
from fdtn_tf.training.eic import Interpolate, eic_loss

Auxiliary = Callable[[Network, Tensors, tf.Tensor], tf.Tensor]
_SMALLEST_ERROR = 1e-5  # 50 dB, so that a repeated frame cannot decide a mean PSNR.
_SHARP_SSIM_WEIGHT = 0.05  # Gives faint texture, which the eye sees and MSE hardly does, a say.
_LONGEST_GRADIENT = 1.0  # Clipping to it keeps one odd batch from undoing many steps.


class Trainer(keras.Model):
    """Trains `network` on clips `[B, T, H, W, C]`. Compile it with an optimiser alone.

    Args:
        network: A predictor or an interpolator.
        config: The terms of the loss.
        auxiliary: The architecture's own loss, if it has one.
        interpolate: A frozen interpolator, which switches the EIC loss on.
        adversary: Critics, which switch the adversarial term on. They train in the same steps.
        has_gaps: Whether a predictor's targets can be NaN, which then counts in no term.
        own_loss_only: Whether `auxiliary`, unless its weight is 0, is the whole loss. Training
            then draws no frames, and gives it no outputs.
    """

    def __init__(
        self,
        network: Network,
        config: LossConfig,
        auxiliary: Auxiliary | None = None,
        interpolate: Interpolate | None = None,
        adversary: FrameAdversary | None = None,
        has_gaps: bool = False,
        own_loss_only: bool = False,
    ) -> None:
        super().__init__()
        self.network = network
        self.config = config
        self.auxiliary = auxiliary if config.auxiliary_weight else None
        self.interpolate = interpolate if config.eic_weight else None
        self.adversary = adversary
        self.has_gaps = has_gaps
        self.own_loss_only = own_loss_only
        self.built = True

    def train_step(self, clips: tf.Tensor) -> Tensors:
        """One step of the optimiser. Returns the `loss_terms` and the `gradient_norm`."""
        context = tf.distribute.get_replica_context()
        step = tf.cast(self.optimizer.iterations, tf.int32)
        with tf.GradientTape() as tape:
            terms = self.loss_terms(clips, tf.stack([step, context.replica_id_in_sync_group]))
        parts = self.network, self.adversary
        groups: list[list] = [part.trainable_weights if part else [] for part in parts]
        if not groups[0]:  # An ablation can leave nothing to learn, but its steps still count.
            self.optimizer.iterations.assign_add(1)
            return terms
        values = [[weight.value for weight in group] for group in groups]
        # Some stages learn from the architecture's own loss alone, which may be switched off.
        gradients = tape.gradient(terms["loss"], values, unconnected_gradients="zero")
        if (replicas := context.num_replicas_in_sync) > 1:
            gradients, terms = context.all_reduce("mean", (gradients, terms))
        descent, norm = tf.clip_by_global_norm(gradients[0], _LONGEST_GRADIENT)
        ascent = [-gradient / self.config.adversarial_weight for gradient in gradients[1]]
        # The optimiser sums over the replicas.
        self.optimizer.apply([each / replicas for each in descent + ascent], groups[0] + groups[1])
        return terms | {"gradient_norm": norm}

    def predict_step(self, clips: tf.Tensor) -> Tensors:
        """The `frame` `[B, steps, H, W, C]` for the targets in `clips`, and any `sharp` one."""
        seen, truth = self.network.split(clips)
        outputs = self.network.rollout(seen, truth.shape[1])
        looks = outputs.keys() & {"frame", "sharp"}
        return {look: tf.clip_by_value(outputs[look], 0.0, 1.0) for look in looks}

    def test_step(self, clips: tf.Tensor) -> Tensors:
        """The `scores` of the network's frames."""
        return self.scores(self.predict_step(clips), clips)

    def scores(self, looks: Tensors, clips: tf.Tensor) -> Tensors:
        """`loss` is the error term alone, which compares between runs with other loss weights.

        It is the mean over the `looks` of `predict_step`, so the best weights serve both.
        """
        frames = looks["frame"]
        squared = self._frame_errors("l2", frames, clips)
        decibels = -10 * tf.math.log(squared[:, 0] + _SMALLEST_ERROR) / math.log(10)
        return {
            "loss": tf.reduce_mean([self._error(each, clips) for each in looks.values()]),
            "mse": tf.reduce_mean(squared),
            "first_psnr": tf.reduce_mean(decibels),
        }

    def loss_terms(self, clips: tf.Tensor, seed: tf.Tensor | None = None) -> Tensors:
        """Each term without its weight, and as `loss` their weighted sum (EIC's Eq. 3 and 6)."""
        config = self.config
        seen, truth = self.network.split(clips)
        if self.own_loss_only and self.auxiliary:
            whole, _ = self._without_gaps(clips, tf.zeros_like(truth))
            auxiliary = self.auxiliary(self.network, {}, whole)
            return {"loss": config.auxiliary_weight * auxiliary, "auxiliary_loss": auxiliary}
        outputs = self.network.rollout(seen, truth.shape[1], seed)
        frames = outputs["frame"]
        terms = {"error": (1.0, self._error(frames, clips))}
        whole, truth = self._without_gaps(clips, frames)
        if self.auxiliary:
            auxiliary = self.auxiliary(self.network, outputs, whole)
            terms["auxiliary_loss"] = config.auxiliary_weight, auxiliary
        if self.adversary:
            distance = self.adversary.distance(outputs, whole, truth)
            terms["adversarial_loss"] = config.adversarial_weight, distance
        if config.ssim_weight:
            ssim = losses.over_steps(losses.dissimilarity(frames, truth), config.step_decay)
            terms["ssim_loss"] = config.ssim_weight, ssim
        if "sharp" in outputs and config.sharp_weight:
            terms["sharp_loss"] = config.sharp_weight, self._sharp_error(outputs["sharp"], clips)
        if config.tv_weight:
            if config.tv_target not in outputs:
                raise FdtnError(f"This model has no {config.tv_target}: use tv_target=frame.")
            terms["tv_loss"] = config.tv_weight, losses.total_variation(outputs[config.tv_target])
        if self.interpolate:
            terms["eic_loss"] = config.eic_weight, eic_loss(self.interpolate, whole[:, :-1], frames)
        total = tf.add_n([weight * value for weight, value in terms.values()])
        return {"loss": total} | {name: value for name, (_, value) in terms.items()}

    def _sharp_error(self, frames: tf.Tensor, clips: tf.Tensor) -> tf.Tensor:
        """A sharp frame cannot hedge by blurring, and it is judged by its texture too."""
        _, truth = self._without_gaps(clips, frames)
        errors = self._frame_errors("log_l2", frames, clips)
        errors += _SHARP_SSIM_WEIGHT * losses.dissimilarity(frames, truth)
        return losses.over_steps(errors, self.config.step_decay)

    def _error(self, frames: tf.Tensor, clips: tf.Tensor) -> tf.Tensor:
        errors = self._frame_errors(self.config.error, frames, clips)
        return losses.over_steps(errors, self.config.step_decay)

    def _frame_errors(self, kind: str, frames: tf.Tensor, clips: tf.Tensor) -> tf.Tensor:
        known = gaps.known_share(self.network.split(clips)[1]) if self.has_gaps else 1.0
        clips, truth = self._without_gaps(clips, frames)
        return losses.error(kind, frames, truth, clips, known)

    def _without_gaps(self, clips: tf.Tensor, frames: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """`clips` and its targets, with the predicted `frames` wherever a value is missing."""
        clips = gaps.closed(clips, frames) if self.has_gaps else clips
        return clips, self.network.split(clips)[1]
