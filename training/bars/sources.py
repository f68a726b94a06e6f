"""The public repositories that the network learns from, each at one commit."""

from pathlib import Path

from training.material.fetch import fetch
from training.material.sources import SOURCES, Source

_INSTITUTE = "the Fryderyk Chopin Institute"
_SCORES = (
    Source(
        "pl-wnifc/humdrum-chopin-first-editions",
        "git",
        "95dfb105c1669c72d10b04088566154f12d3dc1c",
        _INSTITUTE,
        "CC BY 4.0",
    ),
    Source(
        "pl-wnifc/humdrum-polish-scores",
        "git",
        "c0403623c0da3f75f1bcd6041dc85098e0cabe02",
        _INSTITUTE,
        "CC BY 4.0",
        ("/*/kern/*.krn",),
    ),
    Source(
        "MutopiaProject/MutopiaProject",
        "git",
        "2144afd6f52d56c5b6995b8b589ef1268b3139f0",
        "the Mutopia Project's typesetters",
        "public domain or CC BY, by file",
        ("/ftp/",),
    ),
    *(
        Source(f"OpenScore/{name}", "git", commit, "OpenScore", "CC0", ("*.mxl",))
        for name, commit in (
            ("Lieder", "bca122458de6da362abe62dd6aec62e25d7759b1"),
            ("StringQuartets", "2c723a5b7b4ea5420826116dfa912956c6a022c2"),
        )
    ),
)


def checked_out(repository: str, work: Path) -> Path:
    """Return the repository's folder under `work`, which is cloned the first time."""
    source = next(each for each in (*_SCORES, *SOURCES) if each.name == repository)
    fetch(source, work / "src")
    return work / "src" / source.folder_name
