"""Beats, bars, keys and staves: from notes in seconds to music as it is written."""
