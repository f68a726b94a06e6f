import json

import pytest

from ost_transcribe import InputError
from ost_transcribe.formats.suffixes import read_notes, read_piece

WANTED = [0.5, 1.25, 69, 2.0, 2.5, 57]
JAMS = [
    {"namespace": "beat", "data": [{"time": 0, "duration": 0, "value": 1}]},
    {"namespace": "note_midi", "data": [{"time": 2.0, "duration": 0.5, "value": 57}]},
    {"namespace": "note_midi", "data": {"time": [0.5], "duration": [0.75], "value": [69]}},
]
CONTOUR_AND_NOTES = [
    {"namespace": "pitch_midi", "data": {"time": [0.5], "duration": [0], "value": [69.2]}},
    {
        "namespace": "note_hz",
        "data": {"time": [0.5, 1.5, 2], "duration": [0.75, 0.2, 0.5], "value": [440, 0, 220]},
    },
]
FILES = {
    "plain.csv": "onset,offset,pitch\n0.5,1.25,69\n2,2.5,57",
    "maps.txt": "OnsetTime\tOffsetTime\tMidiPitch\r\n0.5\t1.25\t69\r\n2\t2.5\t57\r\n\r\n",
    "musicnet.csv": "start_time,end_time,instrument,note,start_beat,end_beat,note_value\n"
    "22050,55125,1,69,0.5,1,Quarter\n88200,110250,1,57,4,1,Dotted Half\n",
    "onsets_and_frames.tsv": "# onset,offset,note,velocity\n"
    "0.5\t1.25\t69.0\t90.0\n2\t2.5\t57.0\t9.0\n",
    "basic_pitch.csv": "start_time_s,end_time_s,pitch_midi,velocity,pitch_bend\n"
    "2,2.5,57,80,1,1,0,1\n0.5,1.25,69,70\n",
    "musicnet_resaved.csv": "Note;Start Time;End Time;Instrument\n"
    "69;22 050;55 125;1\n57;88 200;110 250;1\n",
    "musicnet_in_seconds.csv": "start_time,end_time,instrument,note\n0.5,1.25,1,69\n2,2.5,1,57\n",
    "excel.csv": "\ufeffONSET;Offset;PITCH\r\n0,5;1,25;69\r\n;;\r\n2;2,5;57\r\n",
    "titled.csv": "Take 2, left hand,\n\nonset, offset, pitch\n\n"
    "0.5, 1.25, 69\n# check\n2, 2.5, 57\n",
    "quoted.csv": '"","pitch","onset","duration","remark"\n'
    '"1","69","0,5","0,75","a, b; c"\n"2","57","2","0,5",""\n',
    "spaces.lab": "start  end  pitch\n 0,5  1,25  69\n 2    2,5   57\n",
    "units.csv": "Onset (ms),Duration (ms),Frequency (Hz)\n500,750,440\n2000,500,220\n",
    "names.csv": "start|end|note\r0:00.5|0:01.25|A4\r0:02|0:02.5|a3\r",
    "joined.csv": "onset,offset,pitch\n0.5,1.25,69\nonset,offset,pitch\n2,2.5,57\n",
    "list.json": '[{"start": 0.5, "end": 1.25, "pitch": 69}, '
    '{"Onset": 2, "duration": 0.5, "note": "A3"}]',
    "numpy.txt": "# onset duration pitch velocity\n0.5 0.75 69 80\n2 0.5 57 80\n",
    "numpy_tabs.txt": "#\tonset\tduration\tpitch\n0.5\t0.75\t69\n2\t0.5\t57\n",
    "numpy_words.txt": "% columns: onset (s) offset (s) pitch\n0.5 1.25 69\n2 2.5 57\n",
    "title_like_a_header.txt": "# start and end of each note\nend start note\n1.25 .5 69\n2.5 2 57",
    "hash_column.txt": "# onset offset pitch\n1 0.5 1.25 69\n2 2 2.5 57\n",
    "numbered.csv": "Note #,Start (s),End (s),Pitch (Hz)\n1,0.5,1.25,440\n2,2,2.5,220\n",
    "numbered_from_60.csv": "note_number,onset,offset,pitch\n60,0.5,1.25,69\n61,2,2.5,57\n",
    "numbered_and_sorted.csv": "note,onset,offset,note_number\n2,2,2.5,57\n1,0.5,1.25,69\n",
    "names_and_numbers.csv": "note,onset,offset,key\nA4,0.5,1.25,69\nA3,2,2.5,57\n",
    "pitch_in_hertz.csv": "note_number,onset,offset,pitch\n69,0.5,1.25,440\n57,2,2.5,220\n",
    "tonality.csv": "key,onset,offset,note\nA minor,0.5,1.25,69\nA minor,2,2.5,57\n",
    "thousands.csv": 'onset_ms,offset_ms,pitch\n500,"1,250",69\n"2,000","2,500",57\n',
    "thousands_mixed.csv": 'onset_ms,offset_ms,hz\n500.0,"1,250.0",440\n"2,000","2,500",220.0\n',
    "german_thousands.csv": "onset_ms;offset_ms;pitch\n500;1.250;69\n2.000;2.500,0;57\n",
    "swiss_thousands.csv": "onset_ms;offset_ms;pitch\n500;1'250;69\n2\u202f000;2 500;57\n",
    "decimal_ms.csv": "onset_ms;duration_ms;pitch\n500,000;750,000;69\n2000,000;500,000;57\n",
    "decimal_hz.csv": "onset;offset;hz\n0,500;1,250;440,000\n2,000;2,500;220,000\n",
    "aligned.tsv": "onset\toffset\tpitch\n0.5\t\t1.25\t69\n2\t\t2.5\t\t57\n",
    "empty_cells.tsv": "\tonset\tremark\toffset\tpitch\n0\t0.5\t\t1.25\t69\n1\t2\t\t2.5\t57\n",
    "two_lines.csv": 'onset,remark,offset,pitch\n0.5,"a ""b""\nc",1.25,69\n2,12",2.5,57\n',
    "rests.csv": "onset,offset,f0\n0.5,1.25,440\n1.25,2,0\n2,2.5,220\n",
    "drums.csv": "onset,offset,pitch,instrument\n0.5,1.25,69,voice\n1,1,36,drums\n2,2.5,57,\n",
    "contour.jams": json.dumps({"annotations": CONTOUR_AND_NOTES}),
    "strings.jams": json.dumps({"annotations": JAMS}),
}


def read(folder, name, text, columns=None):
    (folder / name).write_bytes(text.encode())
    notes = read_notes(folder / name, columns=columns)
    return [value for note in notes for value in (note.onset_s, note.offset_s, note.pitch)]


@pytest.mark.parametrize("name", FILES)
def test_every_dialect_gives_the_same_notes(name, tmp_path):
    assert read(tmp_path, name, FILES[name]) == pytest.approx(WANTED)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("0.5 1.25 440\n2 2.5 220\n", "onset,offset,hz"),
        ("0.5,440,0.75\n2,220,0.5\n", "onset,hz,duration"),
        ("0.5\t\t440\t0.75\n2\t\t220\t\t0.5\n", "onset,hz,duration"),
        ("0.5\t\t440\t0.75\n2\t\t220\t0.5\n", "onset,_,hz,duration"),
        ("My song\n0,5;x;440;0,75\n2;y;220;0,5\n", "Onset, _, Hz, Duration"),
    ],
)
def test_a_table_without_a_header_needs_its_columns(text, columns, tmp_path):
    with pytest.raises(InputError, match="ambiguous"):
        read(tmp_path, "a.txt", text)
    assert read(tmp_path, "a.txt", text, columns) == pytest.approx(WANTED)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,2,60\n1,x,60", "line 3: the offset 'x' is not a number"),
        ("#VALUE!,2,60", "line 2: the onset '#VALUE!' is not a number"),
        ("1,2", "line 2: the pitch is missing"),
        ("2,1,60", "before it starts"),
        ("1,2,440", "not a MIDI number"),
        ("nan,2,60", "the time nan"),
        ("1,1e9,60", "not within 0 to 86400"),
        ("0,5,1,25,60", "5 values under 3 column names"),
        ('0.5,"1,250",60', "both decimal points and commas"),
    ],
)
def test_bad_rows_are_named(rows, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, "a.csv", f"onset,offset,pitch\n{rows}\n")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_the_encodings_of_spreadsheets_are_read(encoding, tmp_path):
    (tmp_path / "a.txt").write_bytes(f"Étude\r\n{FILES['maps.txt']}".encode(encoding))
    assert [note.pitch for note in read_notes(tmp_path / "a.txt")] == [69, 57]


@pytest.mark.parametrize(
    ("text", "cause", "columns"),
    [
        ("note,onset,offset,key\n69,0.5,1.25,49\n57,2,2.5,37", "both 'note' and 'key'", "pitch"),
        ("Note #,onset,offset,tone\n1,0.5,1.25,69\n2,2,2.5,57", "counts the rows", "_"),
        ("pitch,onset,offset,pitch\n9,0.5,1.25,69\n9,2,2.5,57", "the same name", "_"),
        ("note id onset offset pitch\n69 0.5 1.25 7\n57 2 2.5 7", "5 words over 4", "pitch"),
    ],
)
def test_an_ambiguous_header_asks_for_columns_which_override_it(text, cause, columns, tmp_path):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, "a.csv", text)
    columns += ",onset,offset" + ",pitch" * (columns == "_")
    assert read(tmp_path, "a.csv", text, columns) == pytest.approx(WANTED)


def test_a_comma_that_could_be_either_mark_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 3: the comma in '1,100' may group thousands"):
        read(tmp_path, "a.csv", 'onset,duration,pitch\n700,350,60\n"1,100",350,62\n')


def test_a_pitch_contour_alone_is_no_notes(tmp_path):
    with pytest.raises(InputError, match="no note_midi or note_hz"):
        read(tmp_path, "a.jams", json.dumps({"annotations": CONTOUR_AND_NOTES[:1]}))


@pytest.mark.parametrize(
    ("header", "cells", "parts"),
    [
        ("instrument", ["Lead Vocals", "Bass Drum", "bass guitar"], ["voice", "drums", "bass"]),
        ("instrument", ["Bassoon", "violin_2", "theremin"], ["winds", "strings", "other"]),
        ("instrument", ["Nylon String Guitar", " Piano ", "NA"], ["guitar", "piano", "notes"]),
        ("program,is_drum", ["0,True", "33,False", "0,False"], ["drums", "bass", "piano"]),
    ],
)
def test_instruments_are_known_by_their_usual_names(header, cells, parts, tmp_path):
    rows = "".join(f"1,2,60,{cell}\n" for cell in cells)
    (tmp_path / "a.csv").write_text(f"onset,offset,pitch,{header}\n{rows}")
    assert [part.name for part in read_piece(tmp_path / "a.csv").parts] == parts


def test_musicnet_counts_programs_from_one(tmp_path):
    (tmp_path / "a.csv").write_text("start_time,end_time,instrument,note\n0,44100,41,69\n")
    (part,) = read_piece(tmp_path / "a.csv").parts
    assert (part.name, part.program) == ("strings", 40)
