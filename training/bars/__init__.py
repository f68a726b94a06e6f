"""Training of the network that finds beats, bars and the metre. See docs/bars.md."""
