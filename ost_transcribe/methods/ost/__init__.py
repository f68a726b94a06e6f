"""The four variants of optimal spectral transportation."""
