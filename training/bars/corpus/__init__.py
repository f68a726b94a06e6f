"""Openly licensed scores, read into one form: their notes as written, and their bars."""
