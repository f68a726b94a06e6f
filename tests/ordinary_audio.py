"""One synthetic piano piece, saved in the many ways that people save audio."""

import io
import struct
from functools import cache
from typing import NamedTuple

import av
import numpy as np
import soundfile as sf
from numpy.typing import NDArray

Audio = NDArray[np.float64]  # shape (frames,) or (frames, channels)

RATE = 44_100
CBR_RATE = 48_000  # at 44.1 kHz, the LAME of PyAV 19 fails to flush some constant bit rates
SECONDS = 6.0
PEAK = 0.7
FPS = 10
NO_XING = {"write_xing": "0", "id3v2_version": "0"}


class Note(NamedTuple):
    onset: float
    offset: float
    pitch: int


MELODY = [
    Note(0.3 + 0.4 * i, 0.65 + 0.4 * i, pitch) for i, pitch in enumerate((60, 62, 64, 67, 72))
]
REPEATED = [Note(2.4 + 0.3 * i, 2.65 + 0.3 * i, 69) for i in range(3)]
CHORDS = [
    Note(onset, offset, pitch)
    for onset, offset, pitches in (
        (3.4, 4.0, (53, 57, 60)),
        (4.1, 4.7, (55, 59, 62)),
        (4.8, 5.7, (48, 64, 70)),
    )
    for pitch in pitches
]
NOTES = MELODY + REPEATED + CHORDS


def piano_tone(note: Note, rate: int, a4: float) -> Audio:
    """Return decaying, slightly stretched partials plus a hammer noise burst."""
    held = note.offset - note.onset
    t = np.arange(round((held + 0.15) * rate)) / rate
    f0 = a4 * 2 ** ((note.pitch - 69) / 12)
    rng = np.random.default_rng([note.pitch, round(note.onset * 1000)])
    tone = np.zeros_like(t)
    for k, phase in enumerate(rng.uniform(0, 2 * np.pi, 14), start=1):
        hz = k * f0 * np.sqrt(1 + 3e-4 * (k * k - 1))
        if hz < 0.45 * rate:
            decay = np.exp(-t * (1.2 + 0.5 * k))
            tone += k**-1.3 * decay * np.sin(2 * np.pi * hz * t + phase)
    # Sinusoids in place of sampled noise make the burst the same at every rate.
    burst = t[t < 0.04]
    for hz, phase in rng.uniform((100, 0), (3500, 2 * np.pi), (60, 2)):
        wave = np.sin(2 * np.pi * hz * burst + phase)
        tone[: burst.size] += 0.04 * np.exp(-burst / 0.006) * wave
    attack = np.minimum(t / 0.003, 1)
    damper = np.exp(-np.maximum(t - held, 0) / 0.015)
    return np.asarray(tone * attack * damper)


@cache
def piece(rate: int = RATE, a4: float = 440.0) -> Audio:
    """Render NOTES directly at `rate`, so that no resampler is involved."""
    mix = np.zeros(round(SECONDS * rate))
    for note in NOTES:
        tone = piano_tone(note, rate, a4)
        start = round(note.onset * rate)
        mix[start : start + tone.size] += tone
    mix *= PEAK / np.abs(mix).max()
    return mix


def panned(*gains: float, rate: int = RATE) -> Audio:
    """Return the piece with one channel for each gain."""
    return np.outer(piece(rate), gains)


def sndfile(audio: Audio, form: str = "WAV", subtype: str = "PCM_16", rate: int = RATE) -> bytes:
    """Encode with libsndfile."""
    buffer = io.BytesIO()
    sf.write(buffer, audio, rate, subtype=subtype, format=form)
    return buffer.getvalue()


def ffmpeg(
    form: str,
    codec: str | None,
    *,
    rate: int = RATE,
    video: str | None = None,
    vbr: bool = False,
    skip: float = 0.0,
    muxer: dict[str, str] | None = None,
) -> bytes:
    """Encode the piece in stereo with FFmpeg; `codec=None` leaves the sound out."""
    buffer = io.BytesIO()
    with av.open(buffer, "w", format=form, container_options=muxer) as container:
        if video:
            container.add_stream(video, rate=FPS, width=64, height=48, pix_fmt="yuv420p")
        if codec:
            # LAME's -V2; FFmpeg counts quality in units of 118.
            variable = {"flags": "+qscale", "global_quality": str(2 * 118)}
            container.add_stream(codec, rate, variable if vbr else {"b": "128000"}, layout="stereo")
        for picture in container.streams.video:
            for index in range(round(SECONDS * FPS)):
                grey = np.full((48, 64, 3), 4 * index, np.uint8)
                container.mux(picture.encode(av.VideoFrame.from_ndarray(grey)))
            container.mux(picture.encode(None))
        for sound in container.streams.audio:
            stereo = panned(1, 0.8, rate=rate)[round(skip * rate) :]
            planes = np.ascontiguousarray(stereo.T, np.float32)
            frame = av.AudioFrame.from_ndarray(planes, format="fltp", layout="stereo")
            frame.sample_rate, frame.pts = rate, 0
            container.mux(sound.encode(frame))
            container.mux(sound.encode(None))
    return buffer.getvalue()


def chunk(name: bytes, body: bytes) -> bytes:
    """Return a RIFF chunk, padded to an even length."""
    return name + struct.pack("<I", len(body)) + body + b"\0" * (len(body) % 2)


def with_sizes(wav: bytes, size: int) -> bytes:
    """Put a placeholder in both size fields, as a recorder writing to a pipe does."""
    field, at = struct.pack("<I", size), wav.index(b"data") + 4
    return wav[:4] + field + wav[8:at] + field + wav[at + 4 :]


def without_length(flac: bytes) -> bytes:
    """Clear the sample count and checksum, as an encoder writing to a pipe does."""
    return flac[:22] + bytes(20) + flac[42:]


def with_chunks(wav: bytes, before: bytes, after: bytes = b"") -> bytes:
    """Add chunks before and after the samples, as editors and field recorders do."""
    at = wav.index(b"data")
    return chunk(b"RIFF", wav[8:at] + before + wav[at:] + after)


def info_list(title: bytes) -> bytes:
    """Return a LIST chunk that holds a title."""
    return chunk(b"LIST", b"INFO" + chunk(b"INAM", title + b"\0"))


def id3_with_cover() -> bytes:
    """Return an ID3v2.3 tag with a title and a PNG cover of about 270 kB."""
    pixels = np.random.default_rng(0).integers(0, 256, (300, 300, 3), np.uint8)
    encoder = av.CodecContext.create("png", "w")
    encoder.width, encoder.height, encoder.pix_fmt = 300, 300, "rgb24"
    packets = encoder.encode(av.VideoFrame.from_ndarray(pixels)) + encoder.encode(None)
    frames = {
        b"TIT2": b"\1" + "Étude".encode("utf-16"),
        b"APIC": b"\0image/png\0\3\0" + bytes(packets[0]),
    }
    body = b"".join(k + struct.pack(">IH", len(v), 0) + v for k, v in frames.items())
    size = bytes(len(body) >> shift & 0x7F for shift in (21, 14, 7, 0))
    return b"ID3\3\0\0" + size + body


def midi_file() -> bytes:
    """Return a type 0 MIDI file that plays middle C."""
    track = bytes.fromhex("00903c40 60803c00 00ff2f00")
    header = b"MThd" + struct.pack(">IHHH", 6, 0, 1, 96)
    return header + b"MTrk" + struct.pack(">I", len(track)) + track


def same_files() -> dict[str, bytes]:
    """Return files that hold the same music as clean.wav."""
    mono, stereo = piece(), panned(1, 0.8)
    wav = sndfile(mono)
    mp3, m4a = ffmpeg("mp3", "libmp3lame", rate=CBR_RATE), ffmpeg("ipod", "aac")
    untagged = ffmpeg("mp3", "libmp3lame", rate=CBR_RATE, muxer={"id3v2_version": "0"})
    bext = chunk(b"bext", b"Take 1".ljust(602, b"\0"))
    fragmented = {"movflags": "empty_moov", "frag_duration": "1000000"}
    rates = (8000, 11_025, 16_000, 22_050, 32_000, 48_000, 88_200, 96_000, 192_000)
    return {
        "wav_8bit.wav": sndfile(mono, subtype="PCM_U8"),
        "wav_16bit.wav": wav,
        "wav_24bit.wav": sndfile(mono, subtype="PCM_24"),
        "wav_32bit.wav": sndfile(mono, subtype="PCM_32"),
        "wav_float.wav": sndfile(mono, subtype="FLOAT"),
        "wav_double.wav": sndfile(mono, subtype="DOUBLE"),
        "wav_float_over_full_scale.wav": sndfile(4 * mono, subtype="FLOAT"),
        "wav_rf64.wav": sndfile(mono, "RF64"),
        "wav_extensible.wav": sndfile(stereo, "WAVEX", "PCM_24"),
        "wav_streamed_size_0.wav": with_sizes(wav, 0),
        "wav_streamed_size_ffffffff.wav": with_sizes(wav, 0xFFFF_FFFF),
        "wav_bext_list.wav": with_chunks(wav, bext, info_list(b"Take 1")),
        "wav_latin1_title.wav": with_chunks(wav, info_list("Étude".encode("latin-1"))),
        "aiff.aiff": sndfile(stereo, "AIFF"),
        "flac.flac": sndfile(stereo, "FLAC"),
        "flac_streamed.flac": without_length(sndfile(stereo, "FLAC")),
        "flac_24bit_96k.flac": sndfile(piece(96_000), "FLAC", "PCM_24", 96_000),
        "vorbis.ogg": sndfile(stereo, "OGG", "VORBIS"),
        "opus.opus": ffmpeg("ogg", "libopus", rate=48_000),
        "mp3_cbr.mp3": mp3,
        "mp3_vbr.mp3": ffmpeg("mp3", "libmp3lame", vbr=True),
        "mp3_cbr_no_xing.mp3": ffmpeg("mp3", "libmp3lame", rate=CBR_RATE, muxer=NO_XING),
        "mp3_vbr_no_xing.mp3": ffmpeg("mp3", "libmp3lame", vbr=True, muxer=NO_XING),
        "mp3_vbr_22k.mp3": ffmpeg("mp3", "libmp3lame", rate=22_050, vbr=True),
        "mp3_cover_art.mp3": id3_with_cover() + untagged,
        "aac.m4a": m4a,
        "aac_fragmented.m4a": ffmpeg("mp4", "aac", muxer=fragmented),
        "aac_adts.aac": ffmpeg("adts", "aac"),
        "alac.m4a": ffmpeg("ipod", "alac"),
        "wma.wma": ffmpeg("asf", "wmav2"),
        "video.mp4": ffmpeg("mp4", "aac", video="mpeg4"),
        "video.webm": ffmpeg("webm", "libopus", rate=48_000, video="libvpx"),
        **{f"rate_{rate}.wav": sndfile(piece(rate), rate=rate) for rate in rates},
        "stereo.wav": sndfile(stereo),
        "stereo_left_silent.wav": sndfile(panned(0, 1)),
        "stereo_right_inverted.wav": sndfile(panned(1, -1)),
        "surround_5_1.wav": sndfile(panned(0.6, 0.6, 1, 0, 0.2, 0.2), "WAVEX"),
        "quiet_minus_50_db.wav": sndfile(mono * 10 ** (-50 / 20)),
        "dc_offset.wav": sndfile(mono + 0.25),
        "tuned_432.wav": sndfile(piece(a4=432.0)),
        "tuned_446.wav": sndfile(piece(a4=446.0)),
        "UPPER_CASE.WAV": wav,
        "really_mp3.wav": mp3,
        "really_m4a.mp3": m4a,
        "really_wav.mp3": wav,
        "Étude no. 1 \N{EN DASH} 練習曲 [take 2].wav": wav,
    }


def refuse_files() -> dict[str, bytes]:
    """Return files that hold no usable audio."""
    return {
        "empty.wav": b"",
        "empty.flac": b"",
        "text.wav": b"Practise the left hand slowly.\n" * 20,
        "score.wav": midi_file(),
        "video_without_audio.mp4": ffmpeg("mp4", None, video="mpeg4"),
        "playlist.m3u8": b"#EXTM3U\n#EXT-X-TARGETDURATION:20\n#EXTINF:3,\nneighbour.ts\n",
        "script.mp3": b"ffconcat version 1.0\nfile neighbour.ts\n",
    }


def edge_files(same: dict[str, bytes]) -> dict[str, bytes]:
    """Return silent, tiny and spliced files, and downloads that stopped at 60%."""

    def cut(name: str) -> bytes:
        return same[name][: len(same[name]) * 6 // 10]

    start = round(NOTES[0].onset * RATE)
    return {
        "silence.wav": sndfile(np.zeros(3 * RATE)),
        "clip_10_ms.wav": sndfile(piece()[start : start + RATE // 100]),
        "zero_frames.wav": sndfile(np.zeros(0)),
        "truncated.wav": cut("wav_24bit.wav"),
        "truncated.mp3": cut("mp3_cbr.mp3"),
        "truncated.flac": cut("flac.flac"),
        "truncated.m4a": cut("aac.m4a"),
        "joined_12_s.mp3": same["mp3_cbr.mp3"] * 2,
        "vbr_no_xing_loud_start.mp3": ffmpeg(
            "mp3", "libmp3lame", vbr=True, skip=0.31, muxer=NO_XING
        ),
    }
