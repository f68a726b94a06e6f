"""The public repositories that the network learns from, each at one commit."""

import subprocess
from pathlib import Path

COMMITS = {
    "pl-wnifc/humdrum-chopin-first-editions": "95dfb105c1669c72d10b04088566154f12d3dc1c",
    "pl-wnifc/humdrum-polish-scores": "c0403623c0da3f75f1bcd6041dc85098e0cabe02",
    "MutopiaProject/MutopiaProject": "2144afd6f52d56c5b6995b8b589ef1268b3139f0",
    "OpenScore/Lieder": "bca122458de6da362abe62dd6aec62e25d7759b1",
    "OpenScore/StringQuartets": "2c723a5b7b4ea5420826116dfa912956c6a022c2",
    "zharry29/drums-with-llm": "476adbc938a600eaca26bbb02648e6127b5eca64",
    "freedoom/freedoom": "d14dbbee3b6fbfb2c11cdb65eb61216e86d4ee85",
    "m-malandro/CC0-midis": "846665068b3d1d82cd88ddcb5b6e6ddc2a3c6ba4",
}


def checked_out(repository: str, work: Path) -> Path:
    """Return the repository's folder under `work`, which is cloned the first time."""
    folder = work / "src" / repository.partition("/")[2]
    if not folder.exists():
        unfinished = folder.with_suffix(".part")
        unfinished.mkdir(parents=True, exist_ok=True)
        for command in (
            ["init", "--quiet"],
            ["fetch", "--depth=1", f"https://github.com/{repository}", COMMITS[repository]],
            ["checkout", "--quiet", "FETCH_HEAD"],
        ):
            subprocess.run(["git", *command], cwd=unfinished, check=True)
        unfinished.rename(folder)
    return folder
