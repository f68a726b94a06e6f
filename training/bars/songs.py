"""The arranger's songs as passages."""

import numpy as np

from ost_transcribe.analysis.beat_tracking.features import METRES, ROLES
from ost_transcribe.music.grid import Metre
from ost_transcribe.music.instruments import BASS, DRUMS, GUITAR, OTHER, PIANO, VOICE
from training.bars.passages import START, Passage, in_beats
from training.chance import Chance
from training.music.arranger import arrange

_DURATION_S = 50
_PLAYERS = {
    "tune": (VOICE, VOICE, VOICE, OTHER),
    "bass": (BASS,),
    "drums": (DRUMS,),
    "strum": (GUITAR,),
    "power_chords": (GUITAR,),
    "keys": (PIANO,),
}


def arranged_passage(chance: Chance) -> Passage:
    song = arrange(chance, _DURATION_S)
    rows = []
    for name, notes in song.parts:
        role = ROLES.index(chance.one_of(_PLAYERS.get(name, (GUITAR, PIANO, OTHER))))
        rows += [(n.onset_s, n.offset_s, n.pitch, n.velocity, role) for n in notes]
    table = in_beats(np.array(sorted(rows)), song.beats_s)
    metre, starts = song.feel.metre, table[:, START]
    # Swing fills only a beat's last third. With its middle third filled too, it is compound time.
    middles = np.unique(starts[np.abs(starts % 1 - 1 / 3) < 0.04].astype(int))
    if song.feel.steps_per_beat == 3 and len(middles) > 0.5 * starts[-1]:
        metre = Metre(3 * metre.beats, 8)
    return Passage(table, METRES.index(metre), 60 / song.feel.bpm)
