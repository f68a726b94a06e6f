"""One random clip: who plays, in what room, through what microphone and over what noise."""

from collections.abc import Callable

from ost_transcribe.arrays import Floats
from training.scenes import bands, soloists
from training.scenes.studio import Studio
from training.scenes.take import CLIP_SAMPLES, Take
from training.sound import noises
from training.sound.filters import active_rms, low_pass, to_samples
from training.sound.room import through_microphone

Scene = Callable[[Studio], Take]

_ELECTRONIC = (
    soloists.other_instrument,
    soloists.plain_tone,
    soloists.bassist,
    soloists.low_sines,
    soloists.in_a_hall,
)
_MIXED = (bands.song, bands.sequenced_band)


def record(studio: Studio, scene: Scene | None = None) -> Take:
    chance = studio.chance
    scene = scene or chance.weighted(_SCENES)
    take = scene(studio)
    if scene is _no_music or chance.happens(0.5 if scene in _ELECTRONIC else 0.02):
        return take  # straight from a synthesiser, with digital silence between the notes
    if scene not in _MIXED and chance.happens(0.85):
        wettest_db = 6 if scene is soloists.pianist or chance.happens(0.3) else -6
        studio.reverberate(take, wettest_db=wettest_db)
    if chance.happens(0.5 if scene in _MIXED + _ELECTRONIC else 1):
        take.sound = through_microphone(take.sound, chance)
    take.sound += _background(studio, loud=chance.happens(0.05 if scene in _MIXED else 0.2)) * (
        active_rms(take.sound)
    )
    if chance.happens(0.3):
        first_s = min((p.notes[0].onset_s for p in take.players if p.notes), default=0)
        take.sound[: to_samples(first_s * chance.random())] = 0
    return take


def duo(studio: Studio) -> Take:
    """Return two players who do not listen to each other, so that only sound tells them apart."""
    chance = studio.chance
    first = chance.weighted({soloists.pianist: 3, soloists.guitarist: 2})
    others: dict[Scene, float] = {soloists.singer: 3, soloists.soloist: 6, soloists.guitarist: 1.5}
    second = chance.weighted(others | {soloists.other_instrument: 0.7, first: 0})
    takes = [first(studio), second(studio)]
    for take in takes:
        bands.produce(studio, "", take, polished=False)
    return takes[0].at_level(0) + takes[1].at_level(chance.normal(0, 4))


def kit_alone(studio: Studio) -> Take:
    take = soloists.drummer(studio)
    bands.produce(studio, "drums", take, polished=studio.chance.happens(0.5))
    return take


def _no_music(studio: Studio) -> Take:
    chance = studio.chance
    kind = chance.weighted({"noise": 1.5, "hum": 3, "knocks": 1})
    sound = noises.steady_noise(chance, CLIP_SAMPLES)
    if kind == "hum":
        sound = sound * chance.gain(-70, -5) + noises.mains_hum(chance, CLIP_SAMPLES)
    elif kind == "knocks":
        knocks = noises.knocks(chance, CLIP_SAMPLES, studio.random_times(40), longest_s=0.3)
        sound = sound * chance.gain(-60, -20) + knocks
    for start_s in studio.random_times(7):  # it starts as a file does, out of nothing
        sound[to_samples(start_s) : to_samples(start_s + chance.uniform(0.2, 0.8))] = 0
    return Take(sound)


def _background(studio: Studio, *, loud: bool) -> Floats:
    """Return the noise of the place, relative to music of unit RMS."""
    chance = studio.chance
    gain = chance.gain(-32, -14) if loud else chance.gain(-72, -30)
    noise = noises.steady_noise(chance, CLIP_SAMPLES) * gain
    if chance.happens(0.12):
        noise += noises.mains_hum(chance, CLIP_SAMPLES) * chance.gain(-45, -6)
    if chance.happens(0.08):  # someone in the next room
        neighbour = chance.weighted({Studio.speak: 2, soloists.pianist: 1})(studio)
        studio.reverberate(neighbour, wettest_db=15)
        noise += low_pass(
            neighbour.at_level(chance.uniform(-45, -28)).sound, chance.between(300, 3000)
        )
    if chance.happens(0.3):
        noise += noises.knocks(chance, CLIP_SAMPLES, studio.random_times(6)) * chance.gain(-27, 6)
    return noise


_SCENES: dict[Scene, float] = {
    bands.song: 33,
    bands.sequenced_band: 2,
    bands.art_song: 2,
    duo: 11,
    kit_alone: 4,
    soloists.pianist: 19,
    soloists.guitarist: 10,
    soloists.ensemble: 7,
    soloists.soloist: 4.5,
    soloists.singer: 6,
    soloists.bassist: 1.5,
    soloists.other_instrument: 3.5,
    soloists.plain_tone: 2,
    soloists.low_sines: 2,
    soloists.in_a_hall: 4,
    Studio.speak: 1.5,
    _no_music: 2,
}
