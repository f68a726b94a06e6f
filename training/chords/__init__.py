"""The chord network: its examples, its layers and the command that trains it."""
