"""One clock for a file: the time that a player shows, for every frame of every link.

Samples are counted, since timestamps are rounded and jitter. Where the timestamps move away from
the count and stay away, they are followed: that is a late start, a gap, or a drifting clock.
"""

from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import av

from ost_transcribe.audio.container import Link
from ost_transcribe.audio.damage import Damage
from ost_transcribe.audio.decoding import Decoded, Decoder, Loss
from ost_transcribe.audio.links import BROADCAST_FORMATS, find_links
from ost_transcribe.audio.track import Track
from ost_transcribe.errors import InputError
from ost_transcribe.music.notes import LONGEST_RECORDING_S

_JITTER_S = 0.03
_JITTER_AFTER_LOSS_S = 0.001
_CONFIRMING_FRAMES = 8
_LONGEST_OVERLAP_S = 1.0  # a larger step back is a splice
_TRUNCATED_S = 0.25

SampleFormat = tuple[int, str, str]
"""The rate in Hz, the type of sample and the layout of the channels."""
Placed = tuple[tuple[float, SampleFormat], av.AudioFrame]
"""A frame, after the start time and format of its run: the like frames that touch each other."""


class Timeline:
    def __init__(self, path: Path, track_number: int | None) -> None:
        self._links, self._track_number = find_links(path), track_number
        self._size = self._links[-1].end
        self._end_s = 0.0
        self.damage = Damage()
        self.warnings: list[str] = []
        self.rough_duration_s = self.stated_duration_s = 0.0

    def frames(self, from_s: float) -> Iterator[Placed]:
        """Yield the frames from `from_s` or earlier. Their times do not depend on it."""
        failures: list[Exception] = []
        for link in self._links:
            try:
                with link.open() as container:
                    track = Track(container, link, self._track_number)
                    yield from self._link_frames(track, from_s)
            except (av.FFmpegError, InputError) as error:
                failures.append(error)
                if link.format != "mp3":  # where a tag can stand by itself
                    self.damage.doubt(self._end_s)
        if len(failures) == len(self._links):
            raise failures[-1]

    def _link_frames(self, track: Track, from_s: float) -> Iterator[Placed]:
        link, start_s, stated_s = track.link, self._end_s, track.stated_end_s
        self.warnings = self.warnings or track.warnings
        self.stated_duration_s = start_s + (stated_s or 0)
        self.rough_duration_s = start_s + track.rough_end_s * self._multiple_left(link)
        decoder = Decoder(track)
        yield from self._placed(decoder.frames(from_s - start_s), track)
        if decoder.loss and self._end_s == start_s:
            raise InputError("cannot be decoded as audio (every packet is damaged)")
        if stated_s and self._end_s < self.stated_duration_s - _TRUNCATED_S:
            self.damage.truncations.append((self._end_s, self.stated_duration_s))
        elif decoder.loss:
            self.damage.add_gap(self._end_s, self._end_s, undecodable=True)
        if decoder.leaves_sound_unread():
            self.damage.unread_from_s.append(self._end_s)
        if link.format in BROADCAST_FORMATS and link.end < self._size:
            self._end_s = max(self._end_s, start_s + track.rough_end_s)  # the picture may go on

    def _multiple_left(self, link: Link) -> float:
        """Return the bytes from this link to the file's end, in multiples of the link's."""
        return (self._size - link.start) / link.size

    def _placed(self, frames: Iterator[Decoded], track: Track) -> Iterator[Placed]:
        stamp_zero_s = self._end_s
        latest_s = min(self._end_s + track.latest_end_s, LONGEST_RECORDING_S)
        run: tuple[float, SampleFormat] | None = None
        for decoded, ahead in _with_lookahead(frames):
            frame, stamp_s, loss = decoded
            jump_s = 0.0 if stamp_s is None else stamp_zero_s + stamp_s - self._end_s
            if run:
                jump_s = _lasting_jump_s(jump_s, decoded, ahead)
                if jump_s and not -_LONGEST_OVERLAP_S < jump_s < latest_s - self._end_s:
                    self.damage.doubt(self._end_s)
                    stamp_zero_s, jump_s = stamp_zero_s - jump_s, 0
            if loss or (jump_s and run):
                self.damage.add_gap(self._end_s, self._end_s + jump_s, undecodable=bool(loss))
            if loss is Loss.ESTIMATED:
                self.damage.doubt(self._end_s)
            self._end_s += jump_s
            sample_format = (frame.sample_rate, frame.format.name, frame.layout.name)
            if jump_s or not run or run[1] != sample_format:
                run = (self._end_s, sample_format)
            self._end_s += frame.samples / frame.sample_rate
            yield run, frame


def _with_lookahead(frames: Iterator[Decoded]) -> Iterator[tuple[Decoded, deque[Decoded]]]:
    ahead = deque(islice(frames, _CONFIRMING_FRAMES))
    for later in frames:
        ahead.append(later)
        yield ahead.popleft(), ahead
    while ahead:
        yield ahead.popleft(), ahead


def _lasting_jump_s(jump_s: float, decoded: Decoded, ahead: deque[Decoded]) -> float:
    """Return as much of a frame's jump as the next frames bear out, or 0 if that is jitter."""
    jitter_s = _JITTER_AFTER_LOSS_S if decoded.after else _JITTER_S
    if abs(jump_s) <= jitter_s or decoded.stamp_s is None:
        return 0.0
    jumps_s, counted_s = [], decoded.stamp_s - jump_s
    for frame, stamp_s, _ in chain([decoded], ahead):
        if stamp_s is not None:
            jumps_s.append(stamp_s - counted_s)
        counted_s += frame.samples / frame.sample_rate
    lasting_s = max(min(jumps_s), 0) + min(max(jumps_s), 0)
    return lasting_s if abs(lasting_s) > jitter_s else 0.0
