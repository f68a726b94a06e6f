"""From frames of sound to notes."""
