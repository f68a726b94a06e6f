"""Reads the pitches of samples from a plain SFZ mapping, with no includes or macros."""

import re
from pathlib import PureWindowsPath

from ost_transcribe.music.pitch import pitch_from_name

# A value runs to the next opcode or the line's end, since a file's name may have spaces.
_OPCODE = re.compile(r"(\w+)=(.*?)(?=\s+\w+=|\s*$)", re.MULTILINE)


def sample_pitches(text: str) -> dict[str, int]:
    """Return the pitch that each sample was recorded at, by its file's name without the suffix."""
    sections = re.split(r"<(\w+)>", re.sub(r"//.*", "", text))
    group: dict[str, str] = {}
    pitches = {}
    for header, body in zip(sections[1::2], sections[2::2], strict=True):
        opcodes = dict(_OPCODE.findall(body))
        if header != "region":
            group = opcodes if header == "group" else {}
            continue
        region = group | opcodes
        key = region.get("pitch_keycenter", region.get("key", "60"))
        pitch = int(key) if key.isdecimal() else pitch_from_name(key)
        if pitch is not None:
            pitches[PureWindowsPath(region["sample"]).stem] = pitch
    return pitches
