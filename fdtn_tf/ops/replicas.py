"""What a loss needs to be the same on several devices as on one."""

import tensorflow as tf


def across_replicas(value: tf.Tensor) -> tf.Tensor:
    """The mean of `value` over the replicas, with this replica's own gradient."""
    context = tf.distribute.get_replica_context()
    if context.num_replicas_in_sync == 1:
        return value
    return value + tf.stop_gradient(context.all_reduce("mean", tf.stop_gradient(value)) - value)
