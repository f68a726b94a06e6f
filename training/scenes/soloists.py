"""One instrument or singer, and small groups that play in one room."""

from ost_transcribe.music.instruments import BASS, OTHER, WINDS
from training.music import invented, playing
from training.music.accompaniment import Accompanist
from training.music.drumming import drum_part
from training.music.feel import Feel
from training.music.harmony import Harmony
from training.music.notes import PlayedNote
from training.music.scores import Excerpt, excerpts, groove
from training.music.tune import tune
from training.scenes.studio import Studio
from training.scenes.take import CLIP_S, CLIP_SAMPLES, Player, Take
from training.sound import lines
from training.sound.room import add_hall
from training.sound.synthesisers import Synthesiser

_SECTIONS = ((57, 84), (52, 76), (46, 70), (34, 62))


def pianist(studio: Studio) -> Take:
    chance = studio.chance
    source = chance.weighted({"performance": 3.5, "score": 2.5, "song": 2.5, "invented": 3.5})
    if source == "performance":
        parts = _excerpts(studio, "piano_performances", chance.between(0.55, 1.2), 7)
        notes, touch = [note for part in parts for note in part.notes], chance.uniform(-12, 18)
        for note in notes:
            note.velocity += touch + chance.normal(0, 3)
        return studio.piano(notes, parts[0].pedal if chance.happens(0.88) else [])
    if source == "invented":
        invent = invented.scattered if chance.happens(0.3) else invented.keyboard_textures
        notes = invent(chance, CLIP_S)
    else:
        collection = chance.one_of(("piano_scores", "quartets")) if source == "score" else "songs"
        notes = _notes(studio, collection, chance.between(0.55, 1.3), 7)
    playing.shape_dynamics(notes, chance, spread=chance.uniform(3, 11))
    playing.loosen_timing(notes, chance, spread_s=chance.between(0.002, 0.018))
    return studio.play("piano", notes)


def guitarist(studio: Studio) -> Take:
    chance = studio.chance
    source = chance.weighted({"performance": 6, "score": 0.8, "strum": 2.8, "line": 0.7})
    if source == "performance":
        notes = _notes(studio, "guitar_performances", chance.between(0.85, 1.2), 3)
    elif source == "score":
        notes = _notes(studio, "guitar_scores", chance.between(0.7, 1.3), 3)
        playing.loosen_timing(notes, chance, spread_s=0.008)
    elif source == "strum":
        notes = invented.strumming(chance, CLIP_S)
    else:
        notes = invented.melody(chance, CLIP_S, low=42, high=82, beat_s=chance.between(0.13, 0.5))
    playing.shape_dynamics(notes, chance, spread=chance.uniform(4, 12))
    if chance.happens(0.5):
        playing.let_ring(notes)
    family = chance.weighted({"guitar": 8, "electric-guitar": 2.5, "distorted-guitar": 1})
    return studio.play(family, notes)


def ensemble(studio: Studio) -> Take:
    """Return a string quartet, a wind band, a mixed group or a choir."""
    chance = studio.chance
    if chance.happens(0.55):
        parts = invented.chorale(chance, CLIP_S, list(_SECTIONS))
    else:
        parts = [part.notes for part in _excerpts(studio, "quartets", chance.between(0.8, 2), 4)]
    take, spread_s = Take(), chance.between(0.008, 0.035)
    bowed_share, choir = chance.one_of((0, 0.3, 0.3, 0.5, 1)), chance.happens(0.1)
    for index in chance.permutation(len(parts))[: chance.weighted({2: 1, 3: 1.5, 4: 5})]:
        notes = _evenly(studio, parts[index])
        if choir:
            line = studio.sing(notes, lead=index == 0)
        else:
            family = (
                "bowed" if chance.happens(bowed_share * (1.5 if index == 0 else 1)) else "blown"
            )
            line = studio.line(family, notes, spread_s=spread_s)
        take += line.at_level(chance.normal(0, 2.5))
    return take


def soloist(studio: Studio) -> Take:
    chance = studio.chance
    low, high = chance.one_of((*_SECTIONS, _SECTIONS[0], (62, 96), (28, 55)))
    beat_s = chance.between(0.07, 0.16) if chance.happens(0.2) else chance.between(0.16, 0.9)
    rests = min(0.12, beat_s / 3)
    notes = invented.melody(chance, CLIP_S, low=low, high=high, beat_s=beat_s, rests=rests)
    return studio.line(chance.weighted({"bowed": 1, "blown": 1}), _evenly(studio, notes))


def singer(studio: Studio) -> Take:
    chance = studio.chance
    low = chance.whole(41, 67)
    if chance.happens(0.3):
        feel = Feel.draw(chance, CLIP_S)
        notes = tune(feel, Harmony(feel, chance), chance, low=low, high=low + 14)
    else:
        beat_s = chance.between(0.25, 0.8)
        notes = invented.melody(chance, CLIP_S, low=low, high=low + 14, beat_s=beat_s)
    key_offset = chance.uniform(-0.5, 0.5) * chance.happens(0.7)  # nothing gave the singer an A
    for note in _evenly(studio, notes):
        note.pitch += key_offset
    return studio.sing(notes)


def drummer(studio: Studio, feel: Feel | None = None) -> Take:
    chance = studio.chance
    feel = feel or Feel.draw(chance, CLIP_S)
    if str(feel.metre) == "4/4" and chance.happens(0.35):
        return studio.drums(groove(studio.scores["grooves"], feel, chance))
    notes = drum_part(feel, chance)
    spread_s = chance.between(0.001, 0.01)
    for note in notes:
        note.onset_s += chance.normal(0, spread_s)
    return studio.drums(notes)


def bassist(studio: Studio) -> Take:
    chance = studio.chance
    if chance.happens(0.5):
        feel = Feel.draw(chance, CLIP_S)
        notes = Accompanist(feel, Harmony(feel, chance), chance).bass()
    else:
        low, beat_s = chance.whole(21, 30), chance.between(0.2, 0.9)
        notes = invented.melody(chance, CLIP_S, low=low, high=low + 24, beat_s=beat_s, rests=0.3)
    notes = playing.as_one_line(notes, chance, spread_s=0.005)
    return studio.play(chance.weighted({"bass": 1, "synth-bass": 2}), notes)


def other_instrument(studio: Studio) -> Take:
    chance = studio.chance
    shares = {"struck": 2, "organ": 1.2, "electric-piano": 1.5, "synthesiser": 5, "pizzicato": 0.4}
    family = chance.weighted(shares | {"string-section": 0.6})
    source = chance.weighted({"scattered": 1.5, "line": 3, "chords": 2.5, "score": 3})
    if source == "scattered":
        notes = invented.scattered(chance, CLIP_S)
    elif source == "line":
        low, beat_s = chance.whole(36, 84), chance.between(0.15, 1.0)
        notes = invented.melody(chance, CLIP_S, low=low, high=low + 22, beat_s=beat_s, rests=0.4)
    elif source == "chords":
        feel = Feel.draw(chance, CLIP_S)
        notes = Accompanist(feel, Harmony(feel, chance), chance).pad()
    else:
        notes = _notes(
            studio, chance.one_of(("piano_scores", "songs")), chance.between(0.8, 1.6), 5
        )
    playing.shape_dynamics(notes, chance, spread=5)
    playing.loosen_timing(notes, chance, spread_s=0.008)
    return studio.play(family, notes)


def plain_tone(studio: Studio) -> Take:
    """Return what people try first: a steady tone that slides, runs or repeats a note."""
    chance = studio.chance
    if chance.happens(0.3):
        sound, notes = lines.slide(chance, CLIP_SAMPLES)
        return Take(sound, [Player(OTHER, notes)])
    low, beat_s = chance.whole(40, 76), chance.between(0.08, 0.6)
    notes = invented.melody(chance, CLIP_S, low=low, high=low + 18, beat_s=beat_s, rests=0.05)
    notes = studio.playable(playing.as_one_line(notes, chance, spread_s=0))
    sound = lines.plain_line(notes, chance, CLIP_SAMPLES)
    return Take(sound, [Player(chance.one_of((OTHER, WINDS)), notes)])


def in_a_hall(studio: Studio) -> Take:
    """Return detached notes whose reverberation is as loud as they are."""
    chance = studio.chance
    low, beat_s, held = chance.whole(45, 72), chance.between(0.35, 1), chance.uniform(0.3, 0.7)
    notes = invented.melody(chance, CLIP_S, low=low, high=low + 16, beat_s=beat_s)
    for note in notes:
        note.offset_s = note.onset_s + held * note.duration_s
    take = studio.play(
        chance.weighted({"synthesiser": 8, "blown": 1, "bowed": 1, "guitar": 1}), notes
    )
    take.sound = add_hall(take.sound, chance)
    return take


def low_sines(studio: Studio) -> Take:
    """Return sub-bass, which has no partials to tell its pitch by."""
    chance = studio.chance
    low, beat_s = chance.whole(21, 34), chance.between(0.3, 0.9)
    notes = invented.melody(chance, CLIP_S, low=low, high=low + 18, beat_s=beat_s, rests=0.3)
    notes = studio.playable(playing.as_one_line(notes, chance, spread_s=0))
    return Take(Synthesiser(chance, "sine").play(notes, CLIP_SAMPLES), [Player(BASS, notes)])


def _evenly(studio: Studio, notes: list[PlayedNote]) -> list[PlayedNote]:
    for note in notes:
        note.velocity = 80 * studio.chance.between(0.85, 1.18)
    return notes


def _excerpts(studio: Studio, collection: str, stretch: float, widest_shift: int) -> list[Excerpt]:
    chance = studio.chance
    score, shift = (
        chance.one_of(studio.scores[collection]),
        chance.whole(-widest_shift, widest_shift),
    )
    return excerpts(score, chance, CLIP_S, stretch=stretch, transpose=shift)


def _notes(studio: Studio, collection: str, stretch: float, widest_shift: int) -> list[PlayedNote]:
    parts = _excerpts(studio, collection, stretch, widest_shift)
    return [note for part in parts for note in part.notes]
