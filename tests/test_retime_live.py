"""`fdtn retime --live`. Each test waits for an event, so a slow machine changes no result."""

import itertools
import json
import signal
import subprocess
import threading
import time
from fractions import Fraction

import av
import numpy as np
import pytest

from fdtn_tf import cli
from fdtn_tf.retiming.pace import Pace
from fdtn_tf.runtime.stream import Stream
from tests.encoded import decode, encode
from tests.helpers import FDTN, ROOT
from tests.test_retime import CLIP, EXACT, beeps, closeness, lumas, with_tracks, without

GENERATED = "--input_format=lavfi", "--live"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def launch(*arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*FDTN, "retime", *map(str, arguments)], bufsize=0, cwd=ROOT, **pipes)


def send_last(process, data):
    with process.stdin:
        process.stdin.write(data)


def test_from_a_pipe_to_a_pipe_with_sound(tmp_path):
    data = (tmp_path / with_tracks("in.ts")).read_bytes()
    with launch("-", "--fps=50", "--output=-") as process:
        (tmp_path / "out.mkv").write_bytes(process.communicate(data)[0])
    frames = decode("out.mkv")
    assert len(frames) == 40 and beeps("out.mkv") - frames[0].time == pytest.approx(
        [0.4], abs=0.012
    )


def test_lost_frames_are_predicted_from_the_past_alone(fdtn):
    without({8, 9})
    other = CLIP.copy()
    other[10:] = 255 - other[10:]
    without({8, 9}, "other.mp4", other)
    for name in "in", "other":
        result = fdtn("retime", f"{name}.mp4", "--live", f"--output={name}.mkv", EXACT)
        assert (result["real"], result["filled"]) == (22, 2)
    assert closeness(decode("in.mkv"), CLIP) > 35
    np.testing.assert_array_equal(*(lumas(decode(f"{name}.mkv"))[:10] for name in ("in", "other")))


def test_the_rate_of_a_pipe_is_measured_where_its_header_has_an_average(tmp_path):
    kept = without({4, 8, 9, 15}, "in.mkv", rate=21, tick=Fraction(1, 25))
    with launch("-", "--live", f"--output={tmp_path}/out.mkv") as process:
        result = json.loads(process.communicate((tmp_path / "in.mkv").read_bytes())[0])
    assert (result["fps"], result["real"], result["filled"]) == (25, len(kept), 4)


def test_a_lead_shows_the_frames_that_are_to_come(fdtn):
    encode("in.mp4", CLIP[::2])
    fdtn("retime", "in.mp4", "--live", "--fps=50", "--lead_ms=60", "--output=out.mp4", EXACT)
    frames = decode("out.mp4")
    assert len(frames) == 24 and closeness(frames[6:21], CLIP[9:]) > 32


def test_a_frozen_frame_is_predicted_and_a_pause_shows_the_real_one(fdtn):
    encode("in.mp4", CLIP[[*range(6), 5, *range(7, 12)]], ticks=[*range(10), 50, 51])
    result = fdtn("retime", "in.mp4", "--live", "--replace_repeats", "--output=out.mp4", EXACT)
    frames = decode("out.mp4")
    assert result["repeats"] == 1 and closeness(frames[:10], CLIP[:10]) > 35
    assert closeness(frames[23:], CLIP[[9] * 27 + [10, 11]]) > 100


def test_it_writes_on_through_a_stall_and_then_shows_the_input_again(tmp_path):
    clip = np.concatenate([CLIP] * 10)
    data = encode(tmp_path / "in.flv", clip).read_bytes()
    with av.open(str(tmp_path / "in.flv")) as file:
        stall = [packet.pos for packet in file.demux()][60]
    with launch("-", "--live", "--output=-", EXACT) as process:
        process.stdin.write(data[:stall])
        with av.open(f"pipe:{process.stdout.fileno()}", options={"probesize": "32"}) as output:
            decoded = output.decode(video=0)
            frames = list(itertools.islice(decoded, 65))  # Five more than have gone in.
            threading.Thread(target=send_last, args=(process, data[stall:])).start()
            frames += decoded
        result = json.loads(process.stderr.read().splitlines()[-1])
    assert process.returncode == 0 and result["filled"] >= 5 and result["late"] >= 1
    assert np.diff([frame.time for frame in frames]) == pytest.approx(0.04)
    assert closeness(frames[:63], clip[:63]) > 32 and closeness(frames[-10:], clip[-10:]) > 100


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_recording_as_a_playable_file(tmp_path, number):
    source, file = "testsrc2=s=320x180,realtime[out0];sine[out1]", tmp_path / "out.mp4"
    with launch(source, *GENERATED, f"--output={file}") as process:
        while not any(draft.stat().st_size > 100 for draft in tmp_path.glob("*/*")):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.05)
        process.send_signal(number)
        result = json.loads(process.communicate()[0])
    assert process.returncode == 0 and list(tmp_path.iterdir()) == [file]
    assert len(decode(file)) == result["frames"] > 0


def test_a_live_clock_may_restart(fdtn):
    source = "testsrc2=s=64x48:d=2,setpts='mod(N,25)/25/TB'"
    result = fdtn("retime", source, *GENERATED, "--output=out.mp4")
    assert result["real"] == 50


def test_a_recording_is_kept_when_the_input_breaks_off(refusal, tmp_path):
    data = encode(tmp_path / "in.flv", CLIP).read_bytes()
    (tmp_path / "in.flv").write_bytes(data[:-1000])
    assert "cut off" in refusal("retime", "in.flv", "--live", "--output=out.mp4")
    assert len(decode("out.mp4")) >= 8


@pytest.mark.parametrize(("slow", "is_live"), [("push", True), ("predict", True), ("push", False)])
def test_only_a_live_source_is_skipped_when_the_model_is_too_slow(
    monkeypatch, capsys, slow, is_live
):
    method = getattr(Stream, slow)
    monkeypatch.setattr(Stream, slow, lambda *a, **k: time.sleep(0.05) or method(*a, **k))
    source = "testsrc2=s=64x48:r=50:" + ("d=2,realtime" if is_live else "d=0.6")
    lead = ["--lead_ms=20"] if slow == "predict" else []  # Then every frame is predicted.
    assert cli.main(["retime", source, *GENERATED, *lead, "--output=out.mkv"]) == 0
    out, err = capsys.readouterr()
    result = json.loads(out)
    assert ("Cannot keep up" in err) == (result["skipped"] > 0) == is_live
    assert is_live or result["real"] == 30


def test_an_input_that_comes_in_bursts_is_not_overdue_between_them():
    pace = Pace(0.04)
    for burst in range(5):
        for number in range(25):
            pace.note_frame(burst + number / 25, arrival=100 + burst)
        assert 101 + burst < pace.deadline(burst + 1) < 101.1 + burst
    for number in range(125, 200):  # Once it flows evenly, a stall is noticed at once.
        pace.note_frame(number / 25, arrival=99.04 + number / 25)
    assert pace.deadline(8) < 107.2


def test_a_slow_start_is_no_reason_to_skip():
    pace = Pace(0.04)
    for seconds in 0.5, 0.3, 0.02, 0.02:
        pace.note_work(seconds)
        assert not pace.is_behind(lag=1)
    for _ in range(8):
        pace.note_work(0.06)
    assert pace.is_behind(lag=1) and not pace.is_behind(lag=0.1)
