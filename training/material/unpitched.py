"""Speech, hand percussion, instruments' noises and impulse responses."""

from training.material.recipes import Recipe, Speakers, Unpitched

_STARGATE = "stargate-sample-pack"

# fmt: off
UNPITCHED: tuple[Recipe, ...] = (
    Speakers("librispeech", "Resemblyzer", r"{speaker}-\d+-\d+.flac"),
    Unpitched("sms-singers", "singing", 12.0, "sms-tools-materials",
              "(singing-female|vignesh).wav"),
    Unpitched("shakers", "percussion", 0.5, "world-percussion",
              "(EggShaker|Maracas|Tambourine)/.*_0[1-4].*", weight=5),
    Unpitched("clicks", "percussion", 0.5, "world-percussion", "(Castanets|Claves)/0[1-3].flac"),
    Unpitched("hand-drums", "percussion", 0.7, _STARGATE,
              "(Bongos|Conga|Darbuka)/.*[hH]it.*rr1.*|bongo/.*", weight=3),
    Unpitched("tabla", "percussion", 0.7, "sonic-pi", "tabla_(ke|na|te|ghe[12]).*"),
    Unpitched("bells-and-sticks", "percussion", 0.7, "sonic-pi", "(drum_cowbell|perc_snap.?).flac"),
    Unpitched("finger-snaps", "percussion", 0.4, "body_percussion", "snap_.*rr[12].wav"),
    Unpitched("808-percussion", "percussion", 0.7, "sounds-tr808-fischer",
              "(CB|CL|MA|[HML]C50).WAV"),
    Unpitched("piano-keys", "keys", 1.0, "piano-release", ".*ogg"),
    Unpitched("piano-pedal", "pedal", 3.0, "Piano", "audio/pedal.*mp3"),
    Unpitched("guitar-noises", "fret-noise", 1.0, "karoryfer.emilyguitar", "noises/.*wav"),
    Unpitched("archtop-noises", "fret-noise", 0.5, "karoryfer.shinyguitar",
              "acoustic/(mute_string|[ae]._release).*wav"),
    Unpitched("cabinets", "cabinet", 0.05, "ToobAmp", "CabIR/.*wav"),
    Unpitched("rooms", "room", 2.5, "ToobAmp", "reverb/.*wav"),
)
# fmt: on
