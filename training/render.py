"""Renders the training set: one shard for each seed, skipping those that exist."""

from itertools import chain
from pathlib import Path

import numpy as np

from ost_transcribe.formats.dictionary_file import load_dictionary
from ost_transcribe.methods.learned.bands import FrontEnd
from ost_transcribe.music.pitch import STANDARD_A4_HZ
from training.chance import Chance
from training.clips import Clip, analyse, save_shard
from training.music.scores import Library
from training.scenes import CLIP_S, Scene
from training.sound.bank import Instrument, load_bank, save_bank
from training.sound.fetch import fetch_banks
from training.sound.recorded import recorded_instruments
from training.sound.sampler import velocity_db
from training.sound.strings import modelled_instruments
from training.sound.synthesisers import synthesisers

CLIPS_PER_SHARD = 150
SHARD_HOURS = CLIPS_PER_SHARD * CLIP_S / 3600


def prepare_bank(work: Path) -> list[Instrument]:
    """Return every instrument, after fetching and preparing whatever `work` lacks."""
    recorded, modelled = work / "recorded", work / "modelled"
    if not (recorded / "index.json").exists():
        fetch_banks(work / "downloads")
        save_bank(recorded_instruments(work / "downloads"), recorded)
    if not (modelled / "index.json").exists():
        save_bank(chain(modelled_instruments(seed=0), synthesisers(seed=0)), modelled)
    return list(chain(load_bank(recorded), load_bank(modelled)))


def render_shards(work: Path, scores: Path, *, hours: float, seed: int) -> list[Path]:
    paths = [
        work / "shards" / f"{seed}-{n:04}.npz" for n in range(max(round(hours / SHARD_HOURS), 1))
    ]
    missing = [number for number, path in enumerate(paths) if not path.exists()]
    if missing:
        bank, library = prepare_bank(work), Library.load(scores)
        paths[0].parent.mkdir(exist_ok=True)
        for number in missing:
            chances = [Chance(seed, number, index) for index in range(CLIPS_PER_SHARD)]
            save_shard([_render_clip(bank, library, chance) for chance in chances], paths[number])
            print(f"rendered shard {number + 1} of {len(paths)}", flush=True)
    return paths


def _render_clip(bank: list[Instrument], library: Library, chance: Chance) -> Clip:
    take = Scene(bank, library, chance).render()
    gain_db = chance.uniform(-45, -5)
    # The estimate of the tuning is never exact.
    grid_semitones = float(
        np.clip(chance.normal(0, 0.15 if chance.happens(0.15) else 0.05), -0.25, 0.25)
    )
    notes = [
        (
            note.onset_s,
            note.offset_s,
            note.pitch - grid_semitones,
            velocity_db(note.velocity) + gain_db,
        )
        for note in take.notes
    ]
    return analyse(
        take.sound * 10 ** (gain_db / 20),
        np.reshape(notes, (-1, 4)),
        load_dictionary(take.dictionary if chance.happens(0.4) else "general"),
        FrontEnd(),
        a4_hz=STANDARD_A4_HZ * 2 ** (grid_semitones / 12),
        earlier_peak_db=chance.uniform(-10, 25) if chance.happens(0.15) else -100,
    )
