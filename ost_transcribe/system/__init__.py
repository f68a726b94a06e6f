"""Files and cores."""
