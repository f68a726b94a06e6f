"""What music is made of: notes, parts, instruments, bars, keys and chords."""
