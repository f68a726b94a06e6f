"""The note network: its layers, its targets and its training."""
