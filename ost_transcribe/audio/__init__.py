"""Recordings, from files or arrays, as streams of mono chunks."""
