import json
import os
import subprocess
import sys

import numpy as np
import pytest

from fdtn_tf import cli
from fdtn_tf.runs import Run
from tests.helpers import FDTN, TINY, free_port, weights_of

FLAGS = ["train", *TINY, "--train_steps=4", "--interpolator=default"]
TWO_DEVICES = """
import tensorflow as tf
(cpu,) = tf.config.list_physical_devices("CPU")
tf.config.set_visible_devices([cpu])
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
import fdtn_tf.__main__
"""


@pytest.fixture(scope="module")
def single(tmp_path_factory):
    run = Run(tmp_path_factory.mktemp("single"))
    assert cli.main([*FLAGS, f"--run_dir={run.folder}"]) == 0
    return run


def check_same(run, single):
    np.testing.assert_allclose(weights_of(run), weights_of(single), atol=2e-4)
    assert run.read_metrics() == [pytest.approx(row, rel=1e-3) for row in single.read_metrics()]


def test_two_devices_train_as_one(single, tmp_path):
    flags = [*FLAGS, f"--run_dir={tmp_path}", "--distribute=mirrored"]
    subprocess.run([sys.executable, "-c", TWO_DEVICES, *flags], check=True)
    check_same(Run(tmp_path), single)


def test_two_workers_train_as_one_and_only_the_chief_writes(single, tmp_path):
    cluster, workers = {"worker": [f"127.0.0.1:{free_port()}" for _ in range(2)]}, []
    for index in range(2):
        config = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}})
        command = [*FDTN, *FLAGS, f"--run_dir={tmp_path}/{index}", "--distribute=multi_worker"]
        workers.append(subprocess.Popen(command, env=os.environ | {"TF_CONFIG": config}))
    try:
        assert [worker.wait(300) for worker in workers] == [0, 0]
    finally:
        for worker in workers:
            worker.kill()
    check_same(Run(tmp_path / "0"), single)
    assert not (tmp_path / "1").exists()


def test_workers_need_tf_config(refusal, tmp_path):
    assert "TF_CONFIG" in refusal(*FLAGS, f"--run_dir={tmp_path}", "--distribute=multi_worker")
