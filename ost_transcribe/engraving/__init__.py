"""Staves, voices, note values and spelling, from a piece with its grid."""
