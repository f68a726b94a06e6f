"""Reading records of version 1, whose lines do not name their recordings.

A line's recipe is a digest of the recording's name, size and time, and of the options. Working it
out again as version 0.1.0 did shows whose output it is.
"""

from ost_transcribe.batch.fingerprints import chosen_options, digest_of
from ost_transcribe.settings import Settings

_PROGRAM_VERSION = "0.1.0"
_SHIPPED_MODEL = "b83ebcece77c8bf58340c0017884818d13502c120217525fd67fac593fc8f837"
_OPTIONS = """method dictionary model start end min_pitch max_pitch sensitivity min_duration program
    tuning mono bends tempo metre key first_beat quantize harmonic_penalty smoothing group_penalty
    noise_cost iterations"""


def former_options_digests(settings: Settings) -> set[str]:
    """Return the digests of today's options and of the defaults, with and without a score's."""
    return {
        digest_of(_PROGRAM_VERSION, sorted((implied | _former_options(each)).items()))
        for each in (settings, Settings())
        for implied in ({}, {"tempo": "auto"})
    }


def _former_options(settings: Settings) -> dict[str, object]:
    chosen = chosen_options(settings)
    shipped = {"model": _SHIPPED_MODEL} if settings.method == "learned" else {}
    return {**shipped, **{name: chosen[name] for name in _OPTIONS.split() if name in chosen}}
