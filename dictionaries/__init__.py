"""The shipped instrument dictionaries."""
