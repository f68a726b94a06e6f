"""Algorithms on sequences, which tracking, analysis and engraving share."""
