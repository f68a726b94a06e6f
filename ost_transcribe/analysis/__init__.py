"""Beats, bars, keys and chords, from the parts."""
