"""The shipped example recording and its notes."""
