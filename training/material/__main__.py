"""python -m training.material WORK --scores SCORES"""

import argparse
from pathlib import Path

from training.material.bank import BANK_RATE_HZ, load_bank
from training.material.build import build_material
from training.material.scores import load_scores


def main() -> None:
    parser = argparse.ArgumentParser(description="Fetch sounds and scores into WORK/material.")
    parser.add_argument("work", type=Path)
    parser.add_argument("--scores", type=Path, required=True, help="see docs/training.md")
    arguments = parser.parse_args()
    material = build_material(arguments.work, arguments.scores)

    bank = load_bank(material, arguments.work / "cache")
    print(f"\n{'family':20}{'sets':>8}{'samples':>8}{'hours':>8}")
    for family in sorted({sample_set.family for sample_set in bank}):
        sets = [sample_set for sample_set in bank if sample_set.family == family]
        lengths = [len(sample.sound) for sample_set in sets for sample in sample_set.samples]
        print(f"{family:20}{len(sets):8}{len(lengths):8}{sum(lengths) / BANK_RATE_HZ / 3600:8.2f}")
    print(f"\n{'collection':20}{'pieces':>8}{'notes':>8}")
    for collection, pieces in load_scores(material).items():
        notes = sum(len(track.notes) for piece in pieces for track in piece)
        print(f"{collection:20}{len(pieces):8}{notes:8}")


if __name__ == "__main__":
    main()
