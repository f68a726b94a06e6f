"""Chirps at known times, in files whose clocks are awkward."""

import io
from fractions import Fraction

import av
import numpy as np
from scipy.signal import correlate, find_peaks

SECONDS = 8
CHIRPS_S = np.array([0.5, 1.5, 6.5, 7.5])
CODECS = {
    "aac": ("adts", "aac"),
    "ac3": ("ac3", "ac3"),
    "aiff": ("aiff", "pcm_s16be"),
    "avi": ("avi", "libmp3lame"),
    "caf": ("caf", "pcm_s16be"),
    "flac": ("flac", "flac"),
    "flv": ("flv", "aac"),
    "mkv": ("matroska", "aac"),
    "mp2": ("mp2", "mp2"),
    "mp3": ("mp3", "libmp3lame"),
    "mp4": ("mp4", "aac"),
    "mpg": ("mpeg", "mp2"),
    "oga": ("ogg", "flac"),
    "opus": ("ogg", "libopus"),
    "ts": ("mpegts", "aac"),
    "w64": ("w64", "pcm_s16le"),
    "wav": ("wav", "pcm_s16le"),
    "wma": ("asf", "wmav2"),
}
_PICTURE_CODECS = {"flv": "flv", "mpg": "mpeg1video", "ts": "mpeg2video"}
_FPS = 25


def chirp(rate):
    times_s = np.arange(rate // 10) / rate
    return 0.5 * np.hanning(len(times_s)) * np.sin(2 * np.pi * (300 + 12_000 * times_s) * times_s)


def sound(rate):
    """Return the chirps over a soft chord, so that no stretch is like another."""
    times_s = np.arange(SECONDS * rate) / rate
    mix = 0.03 * sum(np.sin(2 * np.pi * hz * times_s) for hz in (133.7, 171.3, 3517.1))
    for time_s in CHIRPS_S:
        mix[round(time_s * rate) :][: rate // 10] += chirp(rate)
    return mix.astype(np.float32)


def chirp_times_s(samples, rate=16_000):
    likeness = correlate(samples, chirp(rate), "valid") / np.sum(chirp(rate) ** 2)
    return find_peaks(likeness, height=0.6, distance=rate // 4)[0] / rate


def encoded(kind, *, rate=48_000, layout="mono", codec=None, delay_s=0, gap_s=0, gains=(1,)):
    """Return a file with a track for each gain. A delay brings a picture that starts on time."""
    form, usual_codec = CODECS[kind]
    buffer, packets = io.BytesIO(), []
    with av.open(buffer, "w", format=form) as container:
        tracks = [
            container.add_stream(codec or usual_codec, rate, {"b": "96000"}, layout=layout)
            if (codec or usual_codec) not in ("flac", "pcm_s16be", "pcm_s16le")
            else container.add_stream(codec or usual_codec, rate, layout=layout)
            for _ in gains
        ]
        if delay_s:
            picture = container.add_stream(
                _PICTURE_CODECS.get(kind, "mpeg4"), _FPS, width=32, height=32, pix_fmt="yuv420p"
            )
        container.start_encoding()
        for index in range(_FPS * (SECONDS + delay_s) if delay_s else 0):
            frame = av.VideoFrame.from_ndarray(np.full((32, 32, 3), index % 256, np.uint8))
            frame.pts, frame.time_base = index, Fraction(1, _FPS)
            packets += picture.encode(frame)
        for track, gain in zip(tracks, gains, strict=True):
            planes = np.tile(gain * sound(rate), (av.AudioLayout(layout).nb_channels, 1))
            frame = av.AudioFrame.from_ndarray(planes, "fltp", layout)
            frame.sample_rate, frame.pts = rate, 0
            for packet in track.encode(frame) + track.encode(None):
                if packet.pts is not None:
                    late_s = delay_s + gap_s * (packet.pts * packet.time_base > SECONDS / 2)
                    packet.pts = packet.dts = packet.pts + round(late_s / packet.time_base)
                packets.append(packet)
        container.mux(
            sorted(
                packets,
                key=lambda packet: (1e12 if packet.dts is None else packet.dts) * packet.time_base,
            )
        )
    return buffer.getvalue()


def zeroed(contents):
    """Return the file with a tenth of its bytes lost, between the second chirp and the third."""
    first, count = len(contents) * 4 // 10, len(contents) // 10
    return contents[:first] + bytes(count) + contents[first + count :]
