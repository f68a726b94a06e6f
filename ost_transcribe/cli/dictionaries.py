"""`ost-transcribe dictionaries`"""

import click

from ost_transcribe.music.pitch import pitch_name


@click.command()
def dictionaries() -> None:
    """List the shipped instrument dictionaries."""
    from ost_transcribe.formats.dictionary_file import SHIPPED_NAMES, load_dictionary

    for dictionary in map(load_dictionary, SHIPPED_NAMES):
        pitches = f"{pitch_name(dictionary.min_pitch)}-{pitch_name(dictionary.max_pitch)}"
        click.echo(f"{dictionary.name:9}{pitches:8}{dictionary.description}")
