import contextlib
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


@contextlib.contextmanager
def two_workers(folder, flags):
    cluster, workers = {"worker": [f"127.0.0.1:{free_port()}" for _ in range(2)]}, []
    try:
        for index in range(2):
            config = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}})
            command = [*FDTN, *flags, f"--run_dir={folder}/{index}", "--distribute=multi_worker"]
            environment = os.environ | {"TF_CONFIG": config}
            workers.append(
                subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)
            )
        yield workers
    finally:
        for worker in workers:
            worker.kill()


def test_two_workers_train_as_one_and_only_the_chief_writes(single, tmp_path):
    with two_workers(tmp_path, FLAGS) as workers:
        logs = [worker.communicate(timeout=300)[1] for worker in workers]
        assert [worker.returncode for worker in workers] == [0, 0], logs
    check_same(Run(tmp_path / "0"), single)
    assert not (tmp_path / "1").exists()


def test_a_worker_whose_peer_dies_says_so(tmp_path):
    flags = ["train", *TINY, "--arch=fdtn_fc", "--train_steps=100000", "--validate_every=2"]
    with two_workers(tmp_path, flags) as (chief, peer):
        assert any(line.startswith("step 2:") for line in chief.stderr)
        peer.kill()
        assert chief.wait(300) == 1
        (message,) = [line for line in chief.stderr if not line.startswith("step ")]
    assert message.startswith("error: Another worker has ended")


def test_workers_need_tf_config(refusal, tmp_path):
    assert "TF_CONFIG" in refusal(*FLAGS, f"--run_dir={tmp_path}", "--distribute=multi_worker")
