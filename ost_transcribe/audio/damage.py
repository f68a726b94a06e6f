"""What was wrong with a recording and when, so that an excerpt is told only of its own share."""

import math
from dataclasses import dataclass, field

_AUDIBLE_GAP_S = 0.1


@dataclass
class Damage:
    """All times are on the recording's timeline."""

    gaps: list[tuple[float, float]] = field(default_factory=list)
    truncations: list[tuple[float, float]] = field(default_factory=list)
    """Where the sound ends, and where its header says that it should."""
    unread_from_s: list[float] = field(default_factory=list)
    """Where a header ends the sound, though the file goes on."""
    mended_s: list[float] = field(default_factory=list)
    """The samples that were no sound, and were bridged."""
    unsure_from_s: float = math.inf

    def add_gap(self, start_s: float, end_s: float, *, undecodable: bool) -> None:
        if undecodable or end_s - start_s >= _AUDIBLE_GAP_S:
            self.gaps.append((start_s, max(start_s, end_s)))

    def doubt(self, from_s: float) -> None:
        self.unsure_from_s = min(self.unsure_from_s, from_s)

    def warnings(self, start_s: float, end_s: float) -> list[str]:
        lines = [
            f"truncated: it holds {held_s:.1f} s of {stated_s:.1f} s"
            for held_s, stated_s in self.truncations
            if held_s < end_s and start_s < stated_s
        ]
        lines += [
            f"damaged: its header ends the sound at {time_s:.1f} s, and what follows is not read"
            for time_s in self.unread_from_s
            if start_s <= time_s < end_s
        ]
        if gaps := [
            (first, last) for first, last in self.gaps if first < end_s and start_s <= last
        ]:
            missing_s = sum(last - first for first, last in gaps)
            loss = f"{missing_s:.2f} s of sound are missing" if missing_s else "sound is missing"
            lines.append(f"damaged: {loss}, {_first_at(len(gaps), gaps[0][0])}")
        if mended_s := [time_s for time_s in self.mended_s if start_s <= time_s < end_s]:
            place = _first_at(len(mended_s), mended_s[0])
            lines.append(f"damaged: NaN or huge samples were left out, {place}")
        if self.unsure_from_s < end_s:
            lines.append(f"damaged: times after {self.unsure_from_s:.1f} s are unsure")
        return lines


def _first_at(count: int, time_s: float) -> str:
    return f"{'at' if count == 1 else 'first at'} {time_s:.1f} s"
