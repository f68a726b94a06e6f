"""Fits the two small networks behind sheet music, and their decoding. See docs/scores.md."""

import argparse
from pathlib import Path

import ost_transcribe
from ost_transcribe.engraving.parameters import PARAMETERS_FILE
from training.bars.search import save_parameters
from training.engraving.corpus import load_corpus
from training.engraving.export import export
from training.engraving.fit import fit_parameters
from training.engraving.keys import fit_keys
from training.engraving.notation import train

_PACKAGE = Path(ost_transcribe.__file__).parent


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.engraving", description=__doc__)
    parser.add_argument("what", choices=("keys", "notation", "parameters"))
    parser.add_argument("work", type=Path, help="where the scores are cloned and cached")
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--rate", type=float, default=0.006)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if args.what == "parameters":
        save_parameters(fit_parameters(args.work), PARAMETERS_FILE)
        return
    training, validation = load_corpus(args.work)
    if args.what == "keys":
        fit_keys(training, validation, _PACKAGE / "analysis" / "keys.npz")
        return
    network = train(training, minutes=args.minutes, rate=args.rate, seed=args.seed)
    export(network, _PACKAGE / "engraving" / "notation.onnx")


if __name__ == "__main__":
    main()
