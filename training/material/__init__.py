"""The first stage of training: openly licensed sounds and scores, fetched and stored compactly."""
