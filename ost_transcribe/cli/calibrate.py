"""`ost-transcribe calibrate`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ost_transcribe.cli.console import counted, progress_bar, say, table
from ost_transcribe.cli.options import force_option, reading_options
from ost_transcribe.cli.outputs import option_files
from ost_transcribe.music.pitch import LOWEST_PITCH, pitch_name
from ost_transcribe.settings import Settings
from ost_transcribe.system.output import (
    PICTURE_SUFFIXES,
    check_suffix,
    check_writable,
    write_atomically,
)

if TYPE_CHECKING:
    from ost_transcribe.calibration.run import Calibration


@click.command()
@click.argument("takes", type=Path)
@click.option(
    "-o", "--output", required=True, type=Path, metavar="FILE.json", help="Where to write."
)
@click.option(
    "--plot",
    type=Path,
    is_flag=False,
    flag_value=Path(),
    metavar="[FILE]",
    help="Also draw the dictionary, as .png or .svg.  [default: the output's name with .png]",
)
@click.option(
    "--dictionary",
    default=Settings.dictionary,
    show_default=True,
    metavar="NAME|FILE",
    help="Start from this one, and keep its range and MIDI sound.",
)
@force_option
@reading_options
def calibrate(takes: Path, output: Path, plot: Path | None, force: bool, **options: Any) -> None:
    """Learn a dictionary from your own instrument.

    TAKES is a folder of single notes named by pitch (A3.wav, C#4-soft.m4a), or of pieces with a
    reference beside each. A dozen notes or a minute of music is enough.

    \b
      ost-transcribe calibrate takes -o my-piano.json
      ost-transcribe transcribe song.mp3 --dictionary my-piano.json
    """
    from ost_transcribe.calibration import run
    from ost_transcribe.evaluation.pairing import pair_folders

    check_suffix(output, (".json",))
    references = [path for pair in pair_folders(takes, None)[0] for path in pair.references]
    inputs = [*references, *option_files(options)]
    check_writable(output, force=force, inputs=inputs)
    if plot:
        from ost_transcribe.formats.pictures.canvas import encode_figure
        from ost_transcribe.formats.pictures.dictionary_plot import draw_dictionary

        plot = plot if plot.name else output.with_suffix(".png")
        check_suffix(plot, PICTURE_SUFFIXES)
        check_writable(plot, force=force, inputs=inputs)

    with progress_bar("methods") as progress:
        calibration = run.calibrate(takes, name=output.stem, progress=progress, **options)
    calibration.save(output, force=force)
    if plot:
        figure = draw_dictionary(calibration.dictionary, calibration.played_pitches)
        write_atomically(plot, encode_figure(figure, plot.suffix), force=force)
    for warning in calibration.warnings:
        say(f"warning: {warning}")
    for reason in calibration.left_out:
        say(f"left out: {reason}")
    click.echo(f"{_pitch_table(calibration)}\n\n{_method_table(calibration)}")
    written = ", ".join(str(path) for path in (output, plot) if path)
    say(f"{counted(len(calibration.played_pitches), 'note')} measured; wrote {written}")


def _pitch_table(calibration: Calibration) -> str:
    dictionary, pitches = calibration.dictionary, calibration.played_pitches
    every_c = range(pitches[0] + -pitches[0] % 12, pitches[-1], 12)

    def cells(pitch: int) -> tuple[str, ...]:
        row = pitch - LOWEST_PITCH
        cents, inharmonicity = dictionary.tuning_cents[row], dictionary.inharmonicity[row]
        weights = " ".join(f"{weight:.2f}" for weight in dictionary.partial_weights[row, :6])
        return pitch_name(pitch), f"{cents:+.1f}", f"{inharmonicity:.1e}", weights

    titles = ("pitch", "tuning (cents)", "inharmonicity", "first partials")
    return table(titles, map(cells, sorted({pitches[0], *every_c, pitches[-1]})))


def _method_table(calibration: Calibration) -> str:
    rows = [
        (
            method,
            f"{fit.f_before:.3f}",
            f"{fit.f_after:.3f}",
            "-" if fit.sensitivity is None else f"{fit.sensitivity:.2f}",
        )
        for method, fit in calibration.fits.items()
    ]
    return table(("cross-validated note F", "before", "after", "sensitivity"), rows)
