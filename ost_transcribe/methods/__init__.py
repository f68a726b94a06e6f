"""Frames of sound to named activations."""
