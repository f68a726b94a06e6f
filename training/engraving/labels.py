"""The classes that the network should give for each played note."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ost_transcribe.arrays import Integers
from ost_transcribe.engraving import network
from ost_transcribe.engraving.spelling import usual_fifths
from ost_transcribe.engraving.timeline import TICKS_PER_BEAT
from training.engraving.examples import Example

UNKNOWN = -100
"""What PyTorch's losses skip."""


def labels_of(example: Example, sharps: Integers) -> Integers:
    """Return (notes, outputs), with the spelling as seen from the given key signatures."""
    indices = example.played.indices
    written = indices < len(example.written)
    notes = example.written[np.where(written, indices, _owners(example))]
    starts, ends = notes["start"], notes["end"]
    timed = written & (ends > starts)
    labels = {
        name: np.full(len(notes), UNKNOWN) for name in ("staff", "voice", *network.CLASS_COUNTS)
    }
    labels["staff"] = notes["staff"]
    labels["role"] = np.where(
        written, np.where(timed, network.PLAIN, network.GRACE), network.ORNAMENT
    )
    spelling = (notes["fifths"] - usual_fifths(notes["pitch"], sharps)) // 12 + 1
    labels["spelling"] = np.where(written & (spelling >= 0) & (spelling < 3), spelling, UNKNOWN)
    distances = abs(starts[:, None] % TICKS_PER_BEAT - network.POSITIONS)
    labels["position"][timed] = np.where(distances.min(1), UNKNOWN, distances.argmin(1))[timed]
    labels["length"][timed] = network.nearest_length(ends - starts)[timed]
    labels["two_stems"][timed] = notes["two_stems"][timed]
    bar_ticks = example.timeline.metre.beats * TICKS_PER_BEAT
    for staff in (0, 1):
        own = np.flatnonzero(timed & (notes["staff"] == staff))
        if len(own):
            labels["joins"][own] = np.diff(starts[own], prepend=-1) == 0
            bars = starts[own] // bar_ticks
            for bar in np.unique(bars):
                labels["voice"][own[bars == bar]] = _voices(notes[own[bars == bar]], staff)
            voices = labels["voice"][own]
            labels["two_voices"][own] = voices != UNKNOWN
            for voice in (1, 0):
                chosen = own[(voices == 1) == voice]
                stops = np.append(np.unique(starts[own[voices != 1 - voice]]), np.inf)
                following = stops[np.searchsorted(stops, starts[chosen], side="right")]
                labels["legato"][chosen] = ends[chosen] >= following
    return np.column_stack(list(labels.values()))


def pulls_of(labels: Integers) -> Integers:
    """Return (notes, 2, 1 + links): what multiplies the outputs for the staff and for the voice."""
    staves, voices = labels[:, 0], labels[:, 1]
    staves_before = network.earlier(2 * staves - 1, 0)
    voices_before = network.earlier(np.where(voices == UNKNOWN, 0, 2 * voices - 1), 0)
    voices_before = voices_before * (staves_before == 2 * staves[:, None] - 1)
    return np.insert(np.stack([staves_before, voices_before], axis=1), 0, 1, axis=2)


def _owners(example: Example) -> Integers:
    """Return the written note that each played one is nearest to, in time and in pitch."""
    played = example.played
    written = np.flatnonzero(played.indices < len(example.written))
    owners = played.indices.copy()
    for extra in np.flatnonzero(played.indices >= len(example.written)):
        since_s = played.onsets_s[extra] - played.onsets_s[written]
        distances = abs(played.pitches[extra] - played.pitches[written]).clip(2) + abs(since_s)
        owners[extra] = played.indices[written[distances.argmin()]]
    return owners


def _voices(notes: NDArray[Any], staff: int) -> Integers | int:
    """Return 1 for the lower of a bar's two voices. Of three, the outer one stands alone."""
    if notes["voice"].min() == notes["voice"].max():
        return UNKNOWN
    spans = np.array(sorted(set(zip(notes["start"], notes["end"], strict=True))))
    if (spans[1:, 0] >= spans[:-1, 1]).all():
        return UNKNOWN
    numbers = np.unique(notes["voice"])
    heights = [notes["pitch"][notes["voice"] == number].mean() for number in numbers]
    if staff == 0:
        lower = notes["voice"] != numbers[np.argmax(heights)]
    else:
        lower = notes["voice"] == numbers[np.argmin(heights)]
    return 1 * lower
