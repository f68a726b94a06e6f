"""Scoring notes against ground truth."""
