"""Instruments, voices, rooms and noises."""
