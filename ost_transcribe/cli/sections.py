"""Help text with the options under headings."""

from enum import Enum
from typing import Any

import click


class Section(Enum):
    """The headings, in the order in which they are shown."""

    GENERAL = "Options"
    EXCERPT = "What to listen to"
    PARTS = "Instruments and parts"
    NOTES = "Notes"
    BARS = "Bars and keys"
    CHORDS = "Chords and tablature"
    READING = "Files of notes"
    TOLERANCES = "What counts as right"
    METHOD = "Methods and models"
    WEIGHTS = "The solver's weights"


class SectionedOption(click.Option):
    def __init__(self, *names: Any, section: Section, **attributes: Any) -> None:
        super().__init__(*names, **attributes)
        self.section = section


class SectionedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for section in Section:
            rows = [
                row
                for parameter in self.get_params(ctx)
                if isinstance(parameter, click.Option)
                and getattr(parameter, "section", Section.GENERAL) is section
                and (row := parameter.get_help_record(ctx))
            ]
            if rows:
                with formatter.section(section.value):
                    formatter.write_dl(rows)
