"""Rebuilds the shipped instrument dictionaries, by `calibrate` on the bank's single notes."""

import tempfile
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import soundfile

from ost_transcribe import calibrate
from ost_transcribe.music.pitch import pitch_name
from training.material.bank import BANK_RATE_HZ, SampleSet, load_bank

# The description, lowest and highest pitch, General MIDI program, and the banks that are played.
_INSTRUMENTS = {
    "piano": ("Piano", 21, 108, 0, ("salamander", "iowa", "tonejs-piano")),
    "guitar": (
        "Acoustic or clean electric guitar",
        38,
        88,
        25,
        ("tonejs-guitar-acoustic", "tonejs-guitar-nylon", "tonejs-guitar-electric"),
    ),
    "bass": (
        "Bass guitar or plucked double bass",
        23,
        67,
        33,
        ("tonejs-bass-electric", "fluid-32", "fluid-33"),
    ),
    "voice": ("Singing voice", 36, 88, 53, ("fluid-52", "fluid-53")),
}


@click.command(help=__doc__)
@click.argument("work", type=Path)
@click.argument("output", type=Path)
def main(work: Path, output: Path) -> None:
    bank = {
        instrument.name: instrument for instrument in load_bank(work / "material", work / "cache")
    }
    for name, (description, lowest, highest, program, sources) in _INSTRUMENTS.items():
        with tempfile.TemporaryDirectory() as takes:
            for source in sources:
                write_takes(bank[source], Path(takes))
            calibration = calibrate(takes, name=name)
        dictionary = replace(
            calibration.dictionary,
            description=description,
            one_staff=name != "piano",
            min_pitch=lowest,
            max_pitch=highest,
            program=program,
        )
        if name != "piano":  # only a piano's tuning curve carries over to other instruments
            dictionary = replace(dictionary, tuning_cents=np.zeros_like(dictionary.tuning_cents))
        replace(calibration, dictionary=dictionary).save(output / f"{name}.json", force=True)
        print(f"{name}: {len(calibration.played_pitches)} notes; left out: {calibration.left_out}")


def write_takes(instrument: SampleSet, folder: Path) -> None:
    """Write each pitch's mezzo-forte sample under the name that `calibrate` expects."""
    for sample in sorted(instrument.samples, key=lambda sample: -abs(sample.velocity - 80)):
        sound = np.pad(sample.sound[:BANK_RATE_HZ].astype(np.float32), BANK_RATE_HZ // 10)
        path = folder / f"{pitch_name(round(sample.pitch))} {instrument.name}.wav"
        soundfile.write(path, 0.5 * sound / np.abs(sound).max(), BANK_RATE_HZ)


if __name__ == "__main__":
    main()
