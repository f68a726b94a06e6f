"""What the instruments play."""
