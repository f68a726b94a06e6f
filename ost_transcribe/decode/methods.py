"""From a method's name to its scorer."""

from ost_transcribe.decode.builder import pitch_range
from ost_transcribe.decode.learned import LearnedScorer
from ost_transcribe.decode.model import load_model
from ost_transcribe.decode.peaks import PeakScorer
from ost_transcribe.decode.recipes import recipe_for
from ost_transcribe.decode.scores import Scorer
from ost_transcribe.dictionary import Dictionary
from ost_transcribe.settings import Settings


def make_scorer(settings: Settings, dictionary: Dictionary, *, live: bool = False) -> Scorer:
    if settings.method == "learned":
        return LearnedScorer(load_model(settings.model), dictionary, "early" if live else "final")
    # Pitches outside the user's range still take their mass, or it would pass for other notes.
    wanted = pitch_range(settings, dictionary)
    lowest, highest = min(wanted[0], dictionary.min_pitch), max(wanted[-1], dictionary.max_pitch)
    recipe = recipe_for(settings.method, settings.ost_weights)
    return PeakScorer(
        dictionary, recipe, range(lowest, highest + 1), dictionary.cue_weights.get(settings.method)
    )
