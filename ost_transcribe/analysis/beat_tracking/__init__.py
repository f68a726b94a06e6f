"""Beats, downbeats and the metre, from the notes of all parts. See docs/bars.md."""
