"""Pictures and pages: what notes, scores and dictionaries look like."""
