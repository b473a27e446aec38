"""TFLite files with builtin operations only."""

import tempfile
from pathlib import Path

import numpy as np
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils

from fdtn_tf.exporting.signatures import Signature
from fdtn_tf.runtime.description import TFLITE_METADATA, Description


def convert(signatures: dict[str, Signature], description: Description) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        holder = tf.Module()
        holder.weights = list({id(v): v for s in signatures.values() for v in s.variables}.values())
        tf.saved_model.save(
            holder,
            folder,
            signatures,
            tf.saved_model.SaveOptions(experimental_custom_gradients=False),
        )
        converter = tf.lite.TFLiteConverter.from_saved_model(folder, list(signatures))
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS]
        content = converter.convert()
    model = flatbuffer_utils.convert_bytearray_to_object(content)
    model.metadata.append(schema.MetadataT(TFLITE_METADATA, len(model.buffers)))
    model.buffers.append(schema.BufferT(np.frombuffer(description.to_json().encode(), np.uint8)))
    return bytes(flatbuffer_utils.convert_object_to_bytearray(model))
