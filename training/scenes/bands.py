"""Songs: a band's tracks, each produced and then mixed."""

from dataclasses import replace

from ost_transcribe.music.instruments import instrument_of_program
from training.music import playing
from training.music.arranger import Song, arrange
from training.music.notes import PlayedNote
from training.music.scores import excerpts
from training.scenes.soloists import drummer
from training.scenes.studio import Studio
from training.scenes.take import CLIP_S, Take
from training.sound import effects
from training.sound.filters import low_pass

_GUITARS = {"guitar": 4, "electric-guitar": 4, "distorted-guitar": 2.5}
_FAMILIES_BY_ROLE: dict[str, dict[str, float]] = {
    "bass": {"bass": 8, "synth-bass": 2},
    "strum": _GUITARS,
    "power_chords": {"distorted-guitar": 9, "electric-guitar": 1},
    "keys": {"piano": 6, "electric-piano": 2, "organ": 1, "synthesiser": 1},
    "arpeggio": _GUITARS | {"distorted-guitar": 1, "piano": 3, "synthesiser": 2, "struck": 1},
    "pad": {"string-section": 4, "synthesiser": 3, "organ": 2, "choir": 1, "brass-section": 0.5},
    "stabs": {"brass-section": 3, "synthesiser": 2, "organ": 1, "piano": 1, "pizzicato": 0.5},
    "lead": {"distorted-guitar": 3, "electric-guitar": 2, "blown": 3, "bowed": 2}
    | {"synthesiser": 2, "piano": 1.5, "struck": 0.7, "organ": 0.7},
}
_FAMILIES_BY_INSTRUMENT: dict[str, dict[str, float]] = {
    "bass": _FAMILIES_BY_ROLE["bass"],
    "guitar": _GUITARS | {"distorted-guitar": 6},
    "piano": {"piano": 3, "electric-piano": 1},
    "strings": {"string-section": 2, "bowed": 1},
    "winds": {"blown": 2, "brass-section": 1},
    "voice": {"choir": 1},
    "other": {"synthesiser": 3, "organ": 1, "struck": 1},
}
_LEVELS_DB = {"tune": 1.5, "bass": -2, "drums": -3, "power_chords": -2, "pad": -8, "harmony": -9}
_USUAL_LEVEL_DB = -4.5


def song(studio: Studio) -> Take:
    chance, arranged = studio.chance, arrange(studio.chance, CLIP_S)
    tracks = []
    for role, notes in arranged.parts:
        if len(arranged.parts) > 2 and role != "drums" and chance.happens(0.12):
            cut_s, enters = chance.uniform(2, CLIP_S - 2), chance.happens(0.5)
            notes = [note for note in notes if (note.onset_s > cut_s) == enters]
        if role == "drums":
            tracks.append((role, drummer(studio, arranged.feel)))
        elif role == "tune":
            tracks += _singers(studio, arranged, notes)
        else:
            tracks.append((role, _instrumentalist(studio, role, notes)))
    if chance.happens(0.15):
        feel = arranged.feel
        steps = feel.repeated(chance, feel.rhythm(chance, chance.between(0.4, 2.5)))
        tracks.append(
            ("harmony", Take(studio.strike("percussion", feel.step_times_s[steps].tolist())))
        )
    return _mix(studio, tracks)


def sequenced_band(studio: Studio) -> Take:
    """Return a stretch of a band's MIDI file."""
    chance = studio.chance
    tracks: list[tuple[str, Take]] = []
    score, stretch = chance.one_of(studio.scores["bands"]), chance.between(0.85, 1.25)
    parts = excerpts(score, chance, CLIP_S, stretch=stretch, transpose=chance.whole(-2, 4))
    hits = [note for part in parts if part.track.drums for note in part.notes]
    pitched = [part for part in parts if len(part.notes) > 3 and not part.track.drums]
    for part in [part for part in pitched if part.track.program < 96][:5]:  # no sound effects
        name = instrument_of_program(part.track.program).name
        if name != "bass" or all(role != "bass" for role, _ in tracks):
            notes = (
                playing.as_one_line(part.notes, chance, spread_s=0)
                if name == "bass"
                else part.notes
            )
            tracks.append(
                (name, studio.play(chance.weighted(_FAMILIES_BY_INSTRUMENT[name]), notes))
            )
    return _mix(studio, [*tracks, ("drums", studio.drums(hits))])


def art_song(studio: Studio) -> Take:
    """Return a singer or a soloist with a pianist."""
    chance = studio.chance
    score, shift = chance.one_of(studio.scores["songs"]), chance.whole(-4, 2)
    tune, *rest = excerpts(score, chance, CLIP_S, stretch=chance.between(0.8, 1.3), transpose=shift)
    notes = [note for part in rest for note in part.notes]
    playing.shape_dynamics(notes, chance, spread=6)
    playing.loosen_timing(notes, chance, spread_s=0.01)
    octave = chance.one_of((0, -12))
    line = [replace(note, pitch=note.pitch + octave, velocity=80) for note in tune.notes]
    family = chance.weighted({"voice": 3, "bowed": 1, "blown": 1})
    soloist = studio.sing(line) if family == "voice" else studio.line(family, line, spread_s=0.015)
    return studio.play("piano", notes).at_level(0) + soloist.at_level(chance.normal(1, 4))


def _instrumentalist(studio: Studio, role: str, notes: list[PlayedNote]) -> Take:
    chance = studio.chance
    family = chance.weighted(_FAMILIES_BY_ROLE[role])
    if family in ("bowed", "blown"):
        return studio.line(family, notes)
    if role == "bass":
        notes = playing.as_one_line(notes, chance, spread_s=0) if chance.happens(0.6) else notes
    take = studio.play(family, notes)
    if role == "bass" and chance.happens(0.4):  # flatwound strings, or the tone turned down
        cutoff_hz = chance.between(120, 900)
        take.process(low_pass(low_pass(take.sound, cutoff_hz), cutoff_hz))
    elif role == "bass" and chance.happens(0.35):
        growl = Take(effects.overdrive(take.sound, chance, chance.uniform(-6, 12)))
        take.at_level(0).process(take.sound + growl.at_level(chance.uniform(-16, -2)).sound)
    return take


def _singers(studio: Studio, arranged: Song, notes: list[PlayedNote]) -> list[tuple[str, Take]]:
    """Return the tune, which may be doubled, harmonised, rapped or played."""
    chance = studio.chance
    if chance.happens(0.13):
        return [("tune", _instrumentalist(studio, "lead", notes))]
    if chance.happens(0.25 if arranged.feel.style == "hip-hop" else 0.01):
        return [("tune", studio.speak())]
    scale, tracks = arranged.harmony.scale(24, 100), []
    for _ in range(chance.weighted({0: 7, 1: 2.2, 2: 0.8})):
        degrees, from_s = chance.one_of((0, 0, 2, 2, -2, 4, -5)), chance.uniform(-8, 8)
        second = [
            PlayedNote(n.onset_s + chance.normal(0, 0.015), n.offset_s, n.pitch, n.velocity)
            for n in notes
            if n.onset_s > from_s
        ]
        for note in second:
            note.pitch = scale[scale.index(round(note.pitch)) + degrees]
        backing = studio.sing(second, lead=False)
        tracks.append(("harmony", backing if degrees else Take(backing.sound)))
    if chance.happens(0.15):  # an instrument doubles the tune
        octave = chance.one_of((0, 12))
        doubled = [replace(note, pitch=note.pitch + octave) for note in notes]
        tracks.append(("pad", _instrumentalist(studio, "lead", doubled)))
    return [*tracks, ("tune", studio.sing(notes))]


def _mix(studio: Studio, tracks: list[tuple[str, Take]]) -> Take:
    chance, dry, wet = studio.chance, Take(), Take()
    polished = chance.happens(0.75)
    for role, take in tracks:
        if take.sound.any():
            produce(studio, role, take, polished=polished)
            take.at_level(chance.normal(_LEVELS_DB.get(role, _USUAL_LEVEL_DB), 3.5))
            if role != "bass" and chance.happens(0.75):
                wet += take
            else:
                dry += take
    studio.reverberate(wet, wettest_db=0)
    mix = dry + wet
    if polished:
        mix.process(effects.limit(effects.compress(mix.sound, chance, most_db=9), chance))
    return mix


def produce(studio: Studio, role: str, take: Take, *, polished: bool) -> None:
    """Give a track its own equalising and effects."""
    chance, low = studio.chance, role in ("bass", "drums")
    lowest_hz = chance.between(22, 75) if low else chance.between(50, 250)
    tilt_db = 0 if role == "bass" or not polished else 1.0
    sound = effects.tone(take.sound, chance, lowest_hz=lowest_hz, tilt_db=tilt_db)
    if chance.happens(0.7 if polished else 0.1):
        sound = effects.compress(sound, chance)
    if role in ("drums", "tune") and chance.happens(0.2):
        sound = effects.limit(sound, chance)
    if not low:
        wobbly = 0 if role in ("tune", "harmony") else 0.04
        for effect, share in (
            (effects.chorus, 0.2),
            (effects.echo, 0.15),
            (effects.tremolo, wobbly),
        ):
            if chance.happens(share):
                sound = effect(sound, chance)
    take.process(sound)
    if role == "drums" and chance.happens(0.5):
        studio.reverberate(take, wettest_db=2)
