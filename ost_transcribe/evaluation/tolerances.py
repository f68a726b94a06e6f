"""How far an estimated note may be from its reference."""

from dataclasses import dataclass

from ost_transcribe.settings import check_range


@dataclass(frozen=True, kw_only=True)
class Tolerances:
    """The defaults are mir_eval's."""

    onset_tolerance: float = 0.05
    pitch_tolerance: float = 50.0
    """In cents. The other tolerances are in seconds."""
    offset_ratio: float = 0.2
    offset_tolerance: float = 0.05

    def __post_init__(self) -> None:
        check_range("onset-tolerance", self.onset_tolerance, 0, 10)
        check_range("pitch-tolerance", self.pitch_tolerance, 0, 1200)
        check_range("offset-ratio", self.offset_ratio, 0, 100)
        check_range("offset-tolerance", self.offset_tolerance, 0, 100)
