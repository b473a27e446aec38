"""`fdtn retime` on files."""

import functools
import http.server
import threading
from fractions import Fraction

import av
import numpy as np
import pytest

from fdtn_tf.media.read import open_footage
from tests.encoded import decode, encode, picture, planes, set_display_matrix
from tests.helpers import pan, psnr

CLIP = pan(24, 64, 96, (0, 2))
EXACT = "--encoder_option=qp=0"
SUBTITLES = "1\n00:00:00,400 --> 00:00:00,700\nGrüße\n\n2\n00:00:00,800 --> 00:00:00,900\nBye\n"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lumas(frames):
    return np.stack([planes(frame)[0] for frame in frames])


def closeness(frames, truth):
    """The PSNR of the worst of the PyAV `frames` against the RGB `truth`, apart from the edges."""
    pairs = zip(lumas(frames), lumas(map(picture, truth)), strict=True)
    return min(psnr(a[:, 8:-8], b[:, 8:-8]) for a, b in pairs)


def without(lost, name="in.mp4", clip=CLIP, **settings):
    kept = [number for number in range(len(clip)) if number not in lost]
    encode(name, clip[kept], ticks=kept, **settings)
    return kept


def with_tracks(name, sound="aac", start=0.0):
    """`CLIP` from 0.2 s on, a beep at 0.6 s, and two subtitles. The sound is the first stream."""
    encode("picture.mp4", CLIP[:20], ticks=range(5, 25), options={"crf": "8"})
    with open("in.srt", "w", encoding="utf-8") as file:  # noqa: PTH123
        file.write(SUBTITLES)
    samples = np.zeros((1, 48000), np.int16)
    samples[0, 28800:33600] = 20000 * np.sin(np.arange(4800) / 10)
    with av.open(name, "w") as out, av.open("picture.mp4") as video, av.open("in.srt") as text:
        audio = out.add_stream(sound, 48000, layout="mono")
        audio.metadata["language"] = "deu"
        copied = [video] if name.endswith(".ts") else [video, text]
        streams = [out.add_stream_from_template(each.streams[0], opaque=True) for each in copied]
        frame = av.AudioFrame.from_ndarray(samples, "s16", "mono")
        frame.rate, frame.pts, frame.time_base = 48000, 0, Fraction(1, 48000)
        packets = audio.encode(frame) + audio.encode()
        for source, stream in zip(copied, streams, strict=True):
            for packet in filter(lambda packet: packet.size, source.demux()):
                packet.stream = stream
                packets.append(packet)
        for packet in sorted(packets, key=lambda packet: packet.dts * packet.time_base):
            ticks = round(start / packet.time_base)
            packet.pts, packet.dts = packet.pts + ticks, packet.dts + ticks
            out.mux(packet)
    return name


def beeps(name):
    """The times at which a sound begins."""
    with av.open(name) as file:
        frames = list(file.decode(audio=0))
    times = np.concatenate([each.time + np.arange(each.samples) / each.rate for each in frames])
    levels = np.abs(np.concatenate([each.to_ndarray()[0] for each in frames]))
    loud = times[levels > levels.max() / 2]
    return loud[np.diff(loud, prepend=-np.inf) > 0.2]


@pytest.mark.parametrize("name", ["in.mp4", "in.mkv", "in.ts", "in.avi"])
def test_lost_frames_are_filled_and_real_ones_pass_untouched(fdtn, name):
    kept = without({3, 10, 11, 12, 20}, name)
    result = fdtn("retime", name, "--output=out.mp4", EXACT)
    assert [result[key] for key in ("fps", "real", "filled", "held", "damaged")] == [
        25,
        19,
        5,
        0,
        0,
    ]
    frames = decode("out.mp4")
    assert [frame.time for frame in frames] == pytest.approx(np.arange(24) / 25)
    assert closeness(frames, CLIP) > 38
    for number, original in zip(kept, decode(name), strict=True):
        for plane, expected in zip(planes(frames[number]), planes(original), strict=True):
            np.testing.assert_array_equal(plane, expected)


@pytest.mark.parametrize(
    ("step", "rate", "fps", "counts"),
    [(2, 30, 60, (12, 11)), (5, 24, 60, (3, 8)), (1, 60, 30, (12, 0))],
)
def test_another_rate_shows_each_frame_at_its_true_time(fdtn, step, rate, fps, counts):
    encode("in.mkv", CLIP[::step], rate)
    result = fdtn("retime", "in.mkv", f"--fps={fps}", "--output=out.mp4", EXACT)
    assert (result["real"], result["filled"]) == counts
    assert abs(result["frames"] - len(CLIP[::step]) * fps / rate) <= 0.5  # It lasts as long.
    count = sum(counts)
    assert closeness(decode("out.mp4")[:count], CLIP[:: step * rate // fps][:count]) > 38


def test_jittering_times_lose_no_frame(fdtn):
    ticks = 40 * np.arange(24) + np.random.default_rng(0).integers(0, 13, 24)
    encode("in.mkv", CLIP, ticks=ticks.tolist(), tick=Fraction(1, 1000))
    result = fdtn("retime", "in.mkv", "--output=out.mp4")
    assert (result["fps"], result["frames"], result["real"]) == (25, 24, 24)


@pytest.mark.parametrize("name", ["in.avi", "in.h264"])
def test_reordered_frames_without_times_keep_their_order(fdtn, name):
    encode(name, CLIP, options={"crf": "4", "bf": "3", "b_strategy": "0"})
    assert fdtn("retime", name, "--output=out.mp4", EXACT)["real"] == 24
    assert closeness(decode("out.mp4"), CLIP) > 38


def test_nothing_is_blended_across_a_cut_or_a_pause(fdtn):
    frames = np.concatenate([CLIP[:6], pan(12, 64, 96, seed=3)])
    encode("in.mp4", frames, ticks=[*range(6), *range(8, 14), *range(60, 66)])
    result = fdtn("retime", "in.mp4", "--output=out.mp4", EXACT)
    assert (result["filled"], result["held"]) == (0, 48)
    shown = [*range(6), 5, 5, *range(6, 12), *[11] * 46, *range(12, 18)]
    np.testing.assert_array_equal(lumas(decode("out.mp4")), lumas(decode("in.mp4"))[shown])


def test_frozen_frames_are_replaced_on_request_and_a_real_stop_is_not(fdtn):
    shown = [0, 1, 2, 2, 4, 5, 5, 5, 8, 9, *[10] * 20, 11, 12, 12, 12]
    encode("in.mp4", CLIP[shown], options={"crf": "14"})
    assert fdtn("retime", "in.mp4", "--output=plain.mp4")["real"] == len(shown)
    result = fdtn("retime", "in.mp4", "--output=out.mp4", "--replace_repeats", EXACT)
    assert (result["repeats"], result["filled"], result["frames"]) == (3, 3, len(shown))
    assert closeness(decode("out.mp4"), CLIP[[*range(10), *shown[10:]]]) > 35


@pytest.mark.parametrize(
    ("name", "sound", "output"),
    [
        ("in.mkv", "aac", "out.mkv"),
        ("in.mkv", "pcm_s16le", "out.mp4"),
        ("in.mkv", "aac", "out.webm"),
        ("in.ts", "aac", "out.mp4"),
    ],
)
@pytest.mark.parametrize("mode", ["--nolive", "--live"])
def test_sound_and_subtitles_stay_in_sync(fdtn, name, sound, output, mode):
    result = fdtn("retime", with_tracks(name, sound, 100), "--fps=50", f"--output={output}", mode)
    first = decode(output)[0].time
    assert (result["real"], result["frames"]) == (20, 40)
    assert beeps(output) - first == pytest.approx([0.4], abs=0.012)
    with av.open(output) as file:
        assert file.streams.audio[0].metadata["language"] == "deu"
        if name == "in.mkv":
            packet = next(
                each for each in file.demux(subtitles=0) if "Grüße".encode() in bytes(each)
            )
            times = packet.pts * packet.time_base - first, packet.duration * packet.time_base
            assert times == pytest.approx((0.2, 0.3), abs=0.012)


def test_joined_recordings_play_on_in_sync(fdtn, tmp_path):
    parts = [(tmp_path / with_tracks("a.ts", start=start)).read_bytes() for start in (5, 5, 9000)]
    (tmp_path / "in.ts").write_bytes(b"".join(parts))
    assert fdtn("retime", "in.ts", "--output=out.mkv", EXACT)["real"] == 60
    frames, first = decode("out.mkv"), lumas(decode("a.ts"))[0]
    starts = [frame.time for frame in frames if (planes(frame)[0] == first).all()]
    assert beeps("out.mkv") - starts == pytest.approx([0.4] * 3, abs=0.03) and frames[-1].time < 3.3


@pytest.mark.parametrize("form", ["yuv420p10le", "yuv422p10le", "yuvj420p", "yuv444p"])
def test_tags_depth_and_pixel_aspect_are_kept(fdtn, form):
    tags = {
        "colorspace": 9,
        "color_primaries": 9,
        "color_trc": 16,
        "color_range": 1 + ("j" in form),
    }
    frames = [picture(frame).reformat(format=form) for frame in CLIP[:3]]
    encode("in.mp4", frames, sample_aspect_ratio=Fraction(4, 3), **tags)
    fdtn("retime", "in.mp4", "--fps=50", "--output=out.mp4", EXACT)
    frames, original = decode("out.mp4"), decode("in.mp4")[1]
    assert frames[1].format.name == original.format.name
    assert {name: getattr(frames[1], name) for name in tags} == tags
    for plane, expected in zip(planes(frames[2]), planes(original), strict=True):
        np.testing.assert_array_equal(plane, expected)
    with av.open("out.mp4") as file:
        assert file.streams.video[0].sample_aspect_ratio == Fraction(4, 3)


@pytest.mark.parametrize("matrix", [(0, 1, -1, 0), (0, -1, 1, 0), (-1, 0, 0, 1), (1, 0, 0, -1)])
def test_a_turned_or_mirrored_video_is_shown_as_before(fdtn, tmp_path, matrix):
    source = set_display_matrix(encode(tmp_path / "in.mp4", CLIP[:5]), *matrix)
    without({2}, "gap.mp4", CLIP[:5])
    fdtn("retime", set_display_matrix(tmp_path / "gap.mp4", *matrix), "--output=out.mkv", EXACT)
    assert psnr(open_footage(tmp_path / "out.mkv").tail(5), open_footage(source).tail(5)) > 38


def test_a_change_of_size_is_fitted_into_the_first(fdtn, tmp_path):
    white = np.full((4, 32, 32, 3), 255, np.uint8)
    parts = [encode(tmp_path / "a.ts", clip).read_bytes() for clip in (CLIP[:4], white)]
    (tmp_path / "in.ts").write_bytes(b"".join(parts))
    assert fdtn("retime", "in.ts", "--fps=50", "--output=out.mp4", EXACT)["frames"] == 16
    row = lumas(decode("out.mp4"))[-1, 32]
    assert (row[:14] == 16).all() and (row[18:78] == 235).all()


def test_a_url(fdtn, refusal, tmp_path):
    without({5}, "in.mkv")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        (tmp_path / "out.mp4").write_text("The old output.")
        assert fdtn("retime", f"{url}/in.mkv", "--output=out.mp4", "--overwrite")["filled"] == 1
        assert "404" in refusal("retime", f"{url}/none.mkv", "--output=none.mp4")
        server.shutdown()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("none.mp4 --output=a.mp4", "none.mp4 cannot be read: No such file"),
        ("half.mkv --output=a.mp4", "cut off"),
        ("text.mp4 --output=a.mp4", "not a video"),
        ("in.mkv --output=a.gif", "a file ending in .mp4"),
        ("in.mkv --output=in.mkv --overwrite", "would replace the input"),
        ("in.mkv --output=half.mkv", "--overwrite"),
        ("in.mkv --output=a.mp4 --fps=0", "--fps: expected"),
        ("in.mkv --output=a.mp4 --fps=fast", "--fps: expected"),
        ("in.mkv --output=a.mp4 --lead_ms=80", "needs --live"),
        ("in.mkv --output=a.mp4 --live --lead_ms=nan", "--lead_ms: expected 0 to 500"),
        ("in.mkv --output=a.mp4 --input_format=betamax", "--input_format"),
        ("in.mkv --output=a.mp4 --encoder_option=crf", "NAME=VALUE"),
        ("in.mkv --output=a.mp4 --encoder_option=cfr=20", "no option cfr"),
        ("in.mkv --output=a.mp4 --encoder_option=preset=warp", "preset=warp"),
        ("in.mkv --output=a.mp4 --fps=50 --live --model=bouncing_ball", "fixed frame size"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing(refusal, tmp_path, arguments, cause):
    data = encode(tmp_path / "in.mkv", CLIP).read_bytes()
    (tmp_path / "half.mkv").write_bytes(data[: len(data) // 2])
    (tmp_path / "text.mp4").write_text("No video.")
    assert cause in refusal("retime", *arguments.split())
    assert {file.name for file in tmp_path.iterdir()} == {"in.mkv", "half.mkv", "text.mp4"}
