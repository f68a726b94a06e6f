"""Draws the README's picture: a rendered song's parts and lead sheet. It needs pdftoppm."""

import subprocess
import tempfile
from pathlib import Path

import click
import soundfile
from PIL import Image, ImageOps

from ost_transcribe import transcribe
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ
from training.chance import Chance
from training.scenes.bands import song
from training.scenes.studio import Material, Studio

_UNSEEN_SEED = 1_000_000
_WIDTH_PX, _MARGIN_PX = 1400, 30


@click.command(help=__doc__)
@click.argument("work", type=Path)
@click.argument("output", type=Path)
@click.option("--seed", default=252, show_default=True)
def main(work: Path, output: Path, seed: int) -> None:
    take = song(Studio(Material.load(work), Chance(_UNSEEN_SEED, seed)))
    with tempfile.TemporaryDirectory() as name:
        recording, roll, sheet = (Path(name, f"song.{kind}") for kind in ("flac", "png", "pdf"))
        soundfile.write(recording, take.at_level(-20).sound, SAMPLE_RATE_HZ)
        result = transcribe(recording, lead_sheet=True)
        result.save(roll)
        result.save(sheet)
        subprocess.run(["pdftoppm", "-r", "200", "-png", "-singlefile", sheet, sheet], check=True)
        panels = [_trimmed(path) for path in (roll, Path(f"{sheet}.png"))]
    picture = Image.new("RGB", (_WIDTH_PX, sum(panel.height for panel in panels)), "white")
    picture.paste(panels[0])
    picture.paste(panels[1], (0, panels[0].height))
    picture.quantize(128).save(output, optimize=True)


def _trimmed(path: Path) -> Image.Image:
    image = Image.open(path).convert("RGB")
    inked = ImageOps.expand(image.crop(ImageOps.invert(image).getbbox()), _MARGIN_PX, "white")
    return inked.resize((_WIDTH_PX, inked.height * _WIDTH_PX // inked.width))


if __name__ == "__main__":
    main()
