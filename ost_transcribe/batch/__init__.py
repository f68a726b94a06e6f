"""Transcribing a folder."""
