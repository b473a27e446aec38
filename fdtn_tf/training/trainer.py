"""One training step for every network of the catalog."""

from collections.abc import Callable

import keras
import tensorflow as tf

from fdtn_tf.config import LossConfig
from fdtn_tf.errors import FdtnError
from fdtn_tf.models.base import Tensors
from fdtn_tf.models.network import Network
from fdtn_tf.training import losses
from fdtn_tf.training.adversarial import FrameAdversary
from fdtn_tf.training.eic import Interpolate, eic_loss

Auxiliary = Callable[[Network, Tensors, tf.Tensor], tf.Tensor]


class Trainer(keras.Model):
    """Trains `network` on clips `[B, T, H, W, C]`. Compile it with an optimiser alone.

    Args:
        network: A predictor or an interpolator.
        config: The terms of the loss.
        auxiliary: The architecture's own loss, if it has one.
        interpolate: A frozen interpolator, which switches the EIC loss on.
        adversary: Critics, which switch the adversarial term on. They train in the same steps.
    """

    def __init__(
        self,
        network: Network,
        config: LossConfig,
        auxiliary: Auxiliary | None = None,
        interpolate: Interpolate | None = None,
        adversary: FrameAdversary | None = None,
    ) -> None:
        super().__init__()
        self.network = network
        self.config = config
        self.auxiliary = auxiliary if config.auxiliary_weight else None
        self.interpolate = interpolate if config.eic_weight else None
        self.adversary = adversary
        self.built = True

    def train_step(self, clips: tf.Tensor) -> Tensors:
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
        gradients = tape.gradient(terms["loss"], values, unconnected_gradients="zero")
        if (replicas := context.num_replicas_in_sync) > 1:
            gradients, terms = context.all_reduce("mean", (gradients, terms))
        descent, norm = tf.clip_by_global_norm(gradients[0], 1.0)
        ascent = [-gradient / self.config.adversarial_weight for gradient in gradients[1]]
        # The optimiser sums over the replicas.
        self.optimizer.apply([each / replicas for each in descent + ascent], groups[0] + groups[1])
        return terms | {"gradient_norm": norm}

    def test_step(self, clips: tf.Tensor) -> Tensors:
        """The error term alone, which is comparable between runs with other loss weights."""
        seen, truth = self.network.split(clips)
        frames = self.network.rollout(seen, truth.shape[1])["frame"]
        frames = tf.clip_by_value(frames, 0.0, 1.0)
        squared = losses.error("l2", frames, truth, clips)
        return {
            "loss": self._error(frames, truth, clips),
            "mse": tf.reduce_mean(squared),
            "first_psnr": tf.reduce_mean(tf.math.log(squared[:, 0] + 1e-5)) * -4.3429448,
        }

    def loss_terms(self, clips: tf.Tensor, seed: tf.Tensor | None = None) -> Tensors:
        """Each term without its weight, and as `loss` their weighted sum (EIC's Eq. 3 and 6)."""
        config = self.config
        seen, truth = self.network.split(clips)
        outputs = self.network.rollout(seen, truth.shape[1], seed)
        frames = outputs["frame"]
        terms = {"error": (1.0, self._error(frames, truth, clips))}
        if self.auxiliary:
            auxiliary = self.auxiliary(self.network, outputs, clips)
            terms["auxiliary_loss"] = config.auxiliary_weight, auxiliary
        if self.adversary:
            distance = self.adversary.distance(outputs, clips, truth)
            terms["adversarial_loss"] = config.adversarial_weight, distance
        if config.ssim_weight:
            ssim = losses.over_steps(losses.dissimilarity(frames, truth), config.step_decay)
            terms["ssim_loss"] = config.ssim_weight, ssim
        if config.tv_weight:
            if config.tv_target not in outputs:
                raise FdtnError(f"This model has no {config.tv_target}: use tv_target=frame.")
            terms["tv_loss"] = config.tv_weight, losses.total_variation(outputs[config.tv_target])
        if self.interpolate:
            terms["eic_loss"] = config.eic_weight, eic_loss(self.interpolate, clips[:, :-1], frames)
        total = tf.add_n([weight * value for weight, value in terms.values()])
        return {"loss": total} | {name: value for name, (_, value) in terms.items()}

    def _error(self, frames: tf.Tensor, truth: tf.Tensor, clips: tf.Tensor) -> tf.Tensor:
        errors = losses.error(self.config.error, frames, truth, clips)
        return losses.over_steps(errors, self.config.step_decay)
