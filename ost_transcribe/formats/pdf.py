"""Sheet music as PDF: Verovio sets the MusicXML as pages of SVG, and Typst binds them."""

import base64
import io
import json
import re
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from ost_transcribe.engraving.sheet import lay_out
from ost_transcribe.errors import InputError
from ost_transcribe.formats.musicxml import document, title_of
from ost_transcribe.music.piece import Piece

try:
    import typst
    import verovio
    from fontTools.ttLib import TTFont
except ImportError:
    raise InputError("a PDF needs the extra: install ost-transcribe[score]") from None

_MOST_NOTES, _MOST_BARS = 100_000, 10_000
_SCALES_PERCENT = {1: 80, 2: 90, 3: 80, 4: 80}  # by staves; a lead sheet should fit two pages
_SMALLEST_PERCENT = 70
_A4_TENTHS_OF_MM = {"pageWidth": 2100, "pageHeight": 2970}
_MARGINS = {"Left": 130, "Right": 130, "Top": 230, "Bottom": 120}
_LAYOUT = {
    "header": "none",
    "footer": "none",
    "breaks": "auto",
    "condense": "auto",
    "justifyVertically": True,
    "justificationMaxVertical": 0.08,
    "spacingSystem": 8,
    "smuflTextFont": "none",
    "svgViewBox": True,
    "xmlIdSeed": 1,
}
_TEXT_FONTS = "Times, serif", "Libertinus Serif"  # Verovio's, and the one that Typst carries
_BINDING = b"""
#let title = sys.inputs.title
#set document(title: title, date: none)
#set page(paper: "a4", margin: 0pt)
#for (index, drawing) in json(bytes(sys.inputs.pages)).enumerate() {
  page(background: image(bytes(drawing), format: "svg", width: 100%), pad(x: 13mm, top: 11mm,
    if index == 0 { align(center, text(18pt, title)) } else { align(right, str(index + 1)) }
  ))
}
"""


def encode(piece: Piece) -> bytes:
    assert piece.grid is not None
    notes = sum(len(part.notes) for part in piece.parts)
    if notes > _MOST_NOTES or len(piece.grid.downbeats) > _MOST_BARS:
        raise InputError(
            f"a PDF takes up to {_MOST_NOTES:,} notes and {_MOST_BARS:,} bars: "
            "give --start and --end, or write .musicxml"
        )
    sheet = lay_out(piece)
    staves = sum(len(part.staves) for part in sheet.parts)
    pages = _pages(document(sheet, ""), _SCALES_PERCENT.get(staves, _SMALLEST_PERCENT))
    inputs = {"title": title_of(piece), "pages": json.dumps(pages)}
    with TemporaryDirectory() as name:
        folder = Path(name)
        _save_music_font(folder / "music.ttf")
        (binding := folder / "binding.typ").write_bytes(_BINDING)
        return typst.compile(binding, font_paths=[folder], format="pdf", sys_inputs=inputs)


def _pages(musicxml: str, scale_percent: int) -> list[str]:
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit(False)
    # The path that importing sets holds only for the thread that imported.
    toolkit.setResourcePath(str(files("verovio") / "data"))
    sizes = _A4_TENTHS_OF_MM | {f"pageMargin{side}": size for side, size in _MARGINS.items()}
    toolkit.setOptions(
        _LAYOUT | {name: 100 * size // scale_percent for name, size in sizes.items()}
    )
    if not toolkit.loadData(musicxml):
        raise InputError("the score could not be set as pages; write .musicxml instead")
    return [toolkit.renderToSVG(n + 1).replace(*_TEXT_FONTS) for n in range(toolkit.getPageCount())]


def _save_music_font(path: Path) -> None:
    """Unpack the font of the notes and flats within text, which Verovio carries as a web font."""
    style = (files("verovio") / "data" / "Leipzig.css").read_text(encoding="utf-8")
    (encoded,) = re.findall(r"base64,([\w+/=]+)", style)
    font = TTFont(io.BytesIO(base64.b64decode(encoded)))
    font.flavor = None
    font.save(path)
