"""Makes the weights of the learned method. See docs/training.md."""
