"""Runs a SavedModel through TensorFlow's C API, whose loader is the one in TF Serving."""

import ctypes
from ctypes import POINTER, c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.core.protobuf import saved_model_pb2

_FLOAT, _STRING, _STRING_BYTES = 1, 7, 24


class _Port(ctypes.Structure):
    _fields_ = (("operation", c_void_p), ("index", c_int))


def read_graph(folder):
    model = saved_model_pb2.SavedModel.FromString((folder / "saved_model.pb").read_bytes())
    return model.meta_graphs[0]


class CLoader:
    def __init__(self, folder):
        file = Path(tf.__file__).with_name("libtensorflow_cc.so.2")
        if not file.exists():
            pytest.skip("this build of TensorFlow has no libtensorflow_cc.so.2")
        self.library = ctypes.CDLL(str(file))
        self.signatures = read_graph(folder).signature_def
        self.status, self.graph = self._call("NewStatus"), self._call("NewGraph")
        options, tags = self._call("NewSessionOptions"), (c_char_p * 1)(b"serve")
        self.session = self._checked(
            "LoadSessionFromSavedModel", options, None, bytes(folder), tags, 1, self.graph, None
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._checked("DeleteSession", self.session)
        self._call("DeleteGraph", self.graph)

    def run(self, name, inputs):
        signature = self.signatures[name]
        feeds, fetches = [signature.inputs[key] for key in inputs], list(signature.outputs.values())
        given = (c_void_p * len(feeds))(*map(self._tensor, inputs.values()))
        taken = (c_void_p * len(fetches))()
        ports = self._ports(feeds), given, len(feeds), self._ports(fetches), taken, len(fetches)
        self._checked("SessionRun", self.session, None, *ports, None, 0, None)
        return {key: self._array(c_void_p(taken[at])) for at, key in enumerate(signature.outputs)}

    def _call(self, name, *arguments, returns=c_void_p):
        function = getattr(self.library, f"TF_{name}")
        function.restype = returns
        result = function(*arguments)
        return c_void_p(result) if returns is c_void_p else result

    def _checked(self, name, *arguments):
        result = self._call(name, *arguments, self.status)
        if self._call("GetCode", self.status, returns=c_int):
            raise RuntimeError(self._call("Message", self.status, returns=c_char_p).decode())
        return result

    def _ports(self, tensors):
        names = [tensor.name.encode().split(b":") for tensor in tensors]
        ports = [_Port(self._call("GraphOperationByName", self.graph, n), int(i)) for n, i in names]
        return (_Port * len(ports))(*ports)

    def _tensor(self, array):
        strings = array.dtype == object
        size = c_size_t(array.size * (_STRING_BYTES if strings else 4))
        shape = (c_int64 * array.ndim)(*array.shape)
        tensor = self._call(
            "AllocateTensor", _STRING if strings else _FLOAT, shape, array.ndim, size
        )
        address = self._call("TensorData", tensor).value
        if not strings:
            ctypes.memmove(address, np.float32(array).tobytes(), size.value)
        for at, text in enumerate(array.flat if strings else ()):
            self._call("StringInit", slot := c_void_p(address + at * _STRING_BYTES))
            self._call("StringCopy", slot, text, c_size_t(len(text)))
        return tensor

    def _array(self, tensor):
        axes = range(self._call("NumDims", tensor, returns=c_int))
        shape = [self._call("Dim", tensor, axis, returns=c_int64) for axis in axes]
        address = self._call("TensorData", tensor)
        if self._call("TensorType", tensor, returns=c_int) == _FLOAT:
            return np.ctypeslib.as_array(
                ctypes.cast(address, POINTER(ctypes.c_float)), shape
            ).copy()
        slots = [c_void_p(address.value + at * _STRING_BYTES) for at in range(np.prod(shape))]
        texts = [
            ctypes.string_at(
                self._call("StringGetDataPointer", slot),
                self._call("StringGetSize", slot, returns=c_size_t),
            )
            for slot in slots
        ]
        return np.array(texts, object).reshape(shape)
