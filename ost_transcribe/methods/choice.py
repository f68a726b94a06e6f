"""From a method's name to its scorer."""

from ost_transcribe.errors import InputError
from ost_transcribe.methods.activations import Method
from ost_transcribe.methods.dictionary import Dictionary
from ost_transcribe.methods.learned.method import LearnedMethod
from ost_transcribe.methods.learned.model import load_model
from ost_transcribe.music.pitch import pitch_name
from ost_transcribe.settings import Settings


def make_method(settings: Settings, dictionary: Dictionary, *, live: bool = False) -> Method:
    if settings.method == "learned":
        return LearnedMethod(load_model(settings.model), dictionary, "early" if live else "final")
    from ost_transcribe.methods.ost.method import OstMethod
    from ost_transcribe.methods.ost.recipes import recipe_for

    # Pitches outside the user's range still take their mass, or it would pass for other notes.
    wanted = pitch_range(settings, dictionary)
    lowest, highest = min(wanted[0], dictionary.min_pitch), max(wanted[-1], dictionary.max_pitch)
    recipe = recipe_for(settings.method, settings.ost_weights)
    return OstMethod(
        dictionary, recipe, range(lowest, highest + 1), dictionary.cue_weights.get(settings.method)
    )


def pitch_range(settings: Settings, dictionary: Dictionary) -> range:
    """Return the pitches to write: the user's limits, or else the dictionary's."""
    given_lowest, given_highest = settings.pitch_limits
    lowest, highest = given_lowest or dictionary.min_pitch, given_highest or dictionary.max_pitch
    if lowest > highest:
        limits = f"{pitch_name(dictionary.min_pitch)} to {pitch_name(dictionary.max_pitch)}"
        raise InputError(f"the dictionary covers {limits}: give both min-pitch and max-pitch")
    return range(lowest, highest + 1)
