import json

import pytest

from ost_transcribe import InputError
from ost_transcribe.formats.suffixes import read_notes

WANTED = [0.5, 1.25, 69, 2.0, 2.5, 57]
JAMS = [
    {"namespace": "beat", "data": [{"time": 0, "duration": 0, "value": 1}]},
    {"namespace": "note_midi", "data": [{"time": 2.0, "duration": 0.5, "value": 57}]},
    {"namespace": "note_midi", "data": {"time": [0.5], "duration": [0.75], "value": [69]}},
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
