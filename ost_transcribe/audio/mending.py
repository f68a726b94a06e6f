"""Floating-point samples that are no sound. One would drown out everything after it."""

import numpy as np

from ost_transcribe.arrays import Floats

_ORDINARY_PEAK = 8.0
_POSSIBLE_PEAK = 2.0**32  # some programs store floats at an integer format's full scale
_WIDEST_SPIKE_SAMPLES = 32
_SPIKE_RATIO = 30


def mended(channels: np.ndarray) -> tuple[Floats, np.ndarray]:
    """Return (channels, samples) with NaN and spikes bridged, and the indices of those samples."""
    sizes = np.abs(channels)
    if sizes.max(initial=0) <= _ORDINARY_PEAK:
        return channels.astype(np.float32, copy=False), np.zeros(0, int)
    sizes = sizes.max(axis=0)
    bad = ~(sizes <= _POSSIBLE_PEAK)
    # Overwritten bytes come in a stretch, and only some of them are plainly impossible.
    neighbourhood = np.ones(min(2 * _WIDEST_SPIKE_SAMPLES + 1, len(bad)))
    bad |= (np.convolve(bad, neighbourhood, "same") > 0) & (sizes > 1)
    loudest = np.sort(np.where(bad, 0, sizes))[-_WIDEST_SPIKE_SAMPLES - 1 :]
    bad |= sizes > max(_ORDINARY_PEAK, _SPIKE_RATIO * float(loudest[0]))
    good, places = np.flatnonzero(~bad), np.flatnonzero(bad)
    result = np.where(bad, 0, channels).astype(np.float32)
    for channel in result if len(good) else ():
        channel[places] = np.interp(places, good, channel[good])
    return result, places
