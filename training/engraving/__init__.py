"""Fits the networks that read notation and key signatures from played notes."""
