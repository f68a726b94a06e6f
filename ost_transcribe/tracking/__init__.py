"""Activations to parts."""
