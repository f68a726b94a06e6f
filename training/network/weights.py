"""A network's weights as a PyTorch file, from which training can go on."""

from pathlib import Path

import torch

from training.network.model import Network

SHIPPED_WEIGHTS = Path(__file__).with_name("notes.pt")


def save_weights(network: Network, path: Path) -> None:
    """Write the kernels as float16, which halves the file."""
    state = network.state_dict()
    torch.save({name: t.half() if t.ndim == 4 else t for name, t in state.items()}, path)


def load_weights(network: Network, path: Path) -> Network:
    network.load_state_dict(torch.load(path, "cpu"))
    return network
