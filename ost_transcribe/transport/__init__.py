"""Optimal transport: arrays in, arrays out."""
