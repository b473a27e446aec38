"""SavedModels in the form that TF Serving takes."""

from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow_serving.apis import prediction_log_pb2

from fdtn_tf.config import ExportConfig, RunConfig
from fdtn_tf.exporting import serving
from fdtn_tf.exporting.graphs import describe
from fdtn_tf.exporting.signatures import StepGraphs, save
from fdtn_tf.exporting.step import step_signature
from fdtn_tf.interpolators.base import Interpolator
from fdtn_tf.models import storage
from fdtn_tf.models.network import Network
from fdtn_tf.runs import Run
from fdtn_tf.runtime.description import SAVED_MODEL_ASSET, Description
from fdtn_tf.runtime.signatures import STEP, WHOLE_CLIP

WARMUP = SAVED_MODEL_ASSET.with_name("tf_serving_warmup_requests")


def write(
    network: Network, config: RunConfig, export: ExportConfig, clips: np.ndarray, folder: Path
) -> None:
    """Writes one version into `folder`. The first of `clips` becomes its warm-up request."""
    seen = np.asarray(network.split(clips[:1])[0])
    if isinstance(network, Interpolator):
        signatures = serving.interpolator_signatures(network)
        description = describe(network, config, export.smooth, steps=1)
        requests = {WHOLE_CLIP: {"before": seen[:, 0], "after": seen[:, 1]}}
    else:
        fixed = export.frame_shape(network.frame_shape, network.any_size)
        shape = fixed or (None, None, None)
        steps = StepGraphs(network, [None, *shape], whole_frames=True, smooth=export.smooth)
        signatures = steps.signatures | serving.predictor_signatures(steps, shape, export.steps)
        if fixed:
            signatures[STEP] = step_signature(network, fixed, export.smooth)
        changes = {"renderer": "direct", "batches": True, "steps": export.steps}
        description = describe(network, config, export.smooth, frame_shape=fixed, **changes)
        requests = {WHOLE_CLIP: {"frames": seen}}
        if serving.ENCODED in signatures:
            images = tf.io.encode_png(np.uint8(255 * seen)).numpy()
            requests[serving.ENCODED] = {"images_bytes": images}
    save(network, signatures, folder)
    (folder / SAVED_MODEL_ASSET).parent.mkdir()
    (folder / SAVED_MODEL_ASSET).write_text(description.to_json())
    Run((folder / SAVED_MODEL_ASSET).parent).write_config(config.without_paths())
    with tf.io.TFRecordWriter(str(folder / WARMUP)) as records:
        for name, inputs in requests.items():
            log = prediction_log_pb2.PredictionLog()
            log.predict_log.request.model_spec.signature_name = name
            for key, value in inputs.items():
                log.predict_log.request.inputs[key].CopyFrom(tf.make_tensor_proto(value))
            records.write(log.SerializeToString())


def restore(folder: Path) -> tuple[Network, RunConfig]:
    """The Keras model that a SavedModel was written from, to export it in another form."""
    Description.of_saved_model(folder)  # Refuses foreign models and newer formats.
    config = Run((folder / SAVED_MODEL_ASSET).parent).read_config()
    network = storage.create(config)
    network.set_weights([weight.numpy() for weight in storage.load_saved_model(folder).weights])
    return network, config
