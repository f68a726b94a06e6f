"""Transcribing sound as it arrives."""
