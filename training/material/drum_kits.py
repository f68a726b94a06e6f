"""The recorded drum kits and drum machines. Many are only a part of a kit."""

from training.material.recipes import Kit
from training.music.drumming import (
    CLAP,
    CLOSED_HAT,
    CRASH,
    HIGH_TOM,
    KICK,
    LOW_TOM,
    MID_TOM,
    OPEN_HAT,
    PEDAL_HAT,
    RIDE,
    RIDE_BELL,
    SIDE_STICK,
    SNARE,
)

_STARGATE = "stargate-sample-pack"

# fmt: off
_MULDJORD = {
    "KdrumL": KICK, "Snare": SNARE, "HihatClosed": CLOSED_HAT, "HihatOpen": OPEN_HAT,
    "Tom1": HIGH_TOM, "Tom2": MID_TOM, "Tom4": LOW_TOM,
    "CrashL": CRASH, "RideR": RIDE, "RideRBell": RIDE_BELL,
}
_MULDJORD_OTHERS = {
    "KdrumR": KICK, "Snare": SNARE, "HihatClosed": CLOSED_HAT, "HihatOpen": OPEN_HAT,
    "Tom1": HIGH_TOM, "Tom3": MID_TOM, "Tom4": LOW_TOM,
    "CrashR": CRASH, "China": CRASH, "RideL": RIDE, "RideLBell": RIDE_BELL,
}
_MULDJORD_CLOSE = {
    "OHL": 1, "KdrumL": 1, "Snare_top": 1, "Hihat": 0.5, "Tom1": 0.7, "Tom2": 0.7, "Tom4": 0.7,
}
_GOGODZE = {
    "ks": KICK, "sc": SNARE, "ss": SIDE_STICK, "hc": CLOSED_HAT, "hf": PEDAL_HAT, "ho": OPEN_HAT,
    "th": HIGH_TOM, "tm": MID_TOM, "tl": LOW_TOM,
}
_GOGODZE_OTHERS = {
    "ks": KICK, "se": SNARE, "ht": CLOSED_HAT, "hf": PEDAL_HAT, "hl": OPEN_HAT, "hh": OPEN_HAT,
    "th": HIGH_TOM, "tm": MID_TOM, "tl": LOW_TOM,
}
_SNARES_WITH_SIDE_STICK = (
    "10_basic", "12_basic", "13b_basic", "14a_basic", "14d_basic", "14p_basic", "14s_basic",
    "14t_basic", "16_basic",
)
_OTHER_SNARES = ("13b_rimshot", "14a_rimshot", "14p_muted", "10_brush", "14d_brush", "20m_tight")

_ACOUSTIC = (
    *(Kit(f"muldjord-{name}", 6, "DrumGizmo.MuldjordKit", r"\d+-{drum}-{microphone}.flac", *kit)
      for name, kit in {
          "close": (_MULDJORD, _MULDJORD_CLOSE),
          "room": (_MULDJORD_OTHERS, {"OHR": 1, "AmbR": 1, "KdrumR": 0.5}),
      }.items()),
    *(Kit(f"gogodze-{name}", 5, "karoryfer.gogodze-phu-vol-ii",
          "{microphone}_mic/{drum}_vl._rr1.wav", *kit)
      for name, kit in {
          "close": (_GOGODZE, {"oh": 1, "kick": 1, "snare": 0.7}),
          "vintage": (_GOGODZE_OTHERS, {"retro": 1, "front": 0.7}),
      }.items()),
    Kit("virtuosity", 9, "keyboardia", "acoustic-{drum}/.*m4a", {
        "kick": KICK, "snare": SNARE, "hihat-closed": CLOSED_HAT, "hihat-open": OPEN_HAT,
        "ride": RIDE, "crash": CRASH,
    }),
    Kit("gretsch", 6, "drum_sklad", "Jazzkit/.*/{drum}.wav", {
        "bass22-.*": KICK, "snare-.*": SNARE, r"hat-closed-\d": CLOSED_HAT,
        r"hat-closed-hit\d": CLOSED_HAT, "hat-closed-leg": PEDAL_HAT, "hat-open[12]": OPEN_HAT,
        ".*maple-8-1": HIGH_TOM, ".*maple-12-1": MID_TOM, ".*floor-1": LOW_TOM,
    }),
    Kit("el-nacho", 1, "drum_sklad", ".*el-nacho-{drum}.flac", {
        "kick": KICK, "snare": SNARE, "hi-hat": CLOSED_HAT, "hi-hat-open": OPEN_HAT,
        "hi-tom": HIGH_TOM, "mid-tom": MID_TOM, "low-tom": LOW_TOM, "cymbal": CRASH,
    }),
    Kit("swirly-brushes", 1, "keyboardia", "{drum}.mp3", {"brush-.*": SNARE}),
    Kit("pearl", 6, "sampled", "pearl-master-studio/samples/{drum}.wav", {
        "kick-01": KICK, "snare-0.": SNARE, "hihat-closed": CLOSED_HAT, "hihat-open": OPEN_HAT,
        "tom-01": HIGH_TOM, "tom-02": MID_TOM, "tom-03": LOW_TOM,
        "crash-0.": CRASH, "ride-01": RIDE, "ride-02": RIDE_BELL,
    }),
    Kit("big-rusty", 6, _STARGATE, "karoryfer/.*/{drum}.wav", {
        "kick_Szp.*": KICK, "snare_Pearl.*": SNARE,
        "hihat_BRD_(closed|tight)": CLOSED_HAT, "hihat_BRD_open": OPEN_HAT,
        "tom_.*_14": HIGH_TOM, "tom_.*_15": MID_TOM, "tom_.*_(18|22)": LOW_TOM,
        "crash_BRD_17": CRASH, "ride_BRD_22": RIDE,
    }),
    Kit("unruly", 4, _STARGATE, "karoryfer/.*/{drum}.wav", {
        "kick_(Polmuz|marching).*": KICK, "crash_UD_16": CRASH, "ride_UD_20": RIDE,
    }),
    Kit("menegass", 6, "sonic-pi", "drum_{drum}.flac", {
        "bass_.*|heavy_kick": KICK, "snare_.*": SNARE,
        "cymbal_closed": CLOSED_HAT, "cymbal_pedal": PEDAL_HAT, "cymbal_open": OPEN_HAT,
        "tom_hi_.*": HIGH_TOM, "tom_mid_.*": MID_TOM, "tom_lo_.*": LOW_TOM,
        "splash_.*": CRASH, "cymbal_(soft|hard)": RIDE,
    }),
    Kit("freesound-acoustic", 4, "sonic-pi", "{drum}.flac", {
        "bd_jazz": KICK, "hat_(zild|raw|cab|mess)": CLOSED_HAT, "hat_(gnu|len|hier)": CLOSED_HAT,
        "ride_.*": RIDE,
    }),
    Kit("freesound-stargate", 4, _STARGATE, "freesound/drums/{drum}", {
        "snare/173087.*": SNARE, "rimshot/132418.*": SIDE_STICK, "clap/.*": CLAP,
        "cymbal/closed/(132415|93909).*": CLOSED_HAT, "cymbal/crash/(1042|261413).*": CRASH,
    }),
    Kit("audiophob", 3, "hydrogen-drumkits", "Audiophob/{drum}__.*", {
        "116973": CLOSED_HAT, "104227": OPEN_HAT,
    }),
    Kit("versilian-snare", 1, _STARGATE, "Snare4_{drum}_.*rr1.*", {"HitSN": SNARE}),
    Kit("hands", 2, "body_percussion", "{drum}_.*", {"handclap": CLAP}),
    Kit("flamenco-hands", 2, "world-percussion", "{drum}/.*", {"HandClap": CLAP}),
    *(Kit(f"frankensnare-{snare}", 1, "karoryfer.frankensnare",
          snare + r"/{microphone}/{drum}_vl\d+_rr1.flac",
          {"s[nrmb]": SNARE} | ({"ss": SIDE_STICK} if snare in _SNARES_WITH_SIDE_STICK else {}),
          {"top": 1, "btm": 0.4, "oh": 0.8})
      for snare in (*_SNARES_WITH_SIDE_STICK, *_OTHER_SNARES)),
)

_FUGUE_STATE = {
    "kick": KICK, "snare": SNARE, "clap": CLAP, "hatclsd": CLOSED_HAT, "hatopen": OPEN_HAT,
    "hitom": HIGH_TOM, "midtom": MID_TOM, "lotom": LOW_TOM,
}
_ELECTRONIC = (
    Kit("tr-808", 3, "sounds-tr808-fischer", "{drum}.WAV", {
        "BD..(00|25|50)": KICK, "SD.*": SNARE, "RS": SIDE_STICK, "CP": CLAP,
        "CH": CLOSED_HAT, "OH(25|50)": OPEN_HAT,
        "HT50": HIGH_TOM, "MT50": MID_TOM, "LT50": LOW_TOM, "CY5050": CRASH,
    }),
    Kit("uzu", 3, "uzu-drumkit", "{drum}/.*wav", {
        "bd": KICK, "sd": SNARE, "rim": SIDE_STICK, "cp": CLAP, "hh": CLOSED_HAT, "oh": OPEN_HAT,
        "ht": HIGH_TOM, "mt": MID_TOM, "lt": LOW_TOM, "cr": CRASH, "rd": RIDE,
    }),
    Kit("freepats-synthesised", 1, "synthesizer-percussion", r"samples/{drum}\d.*", {
        "Kick": KICK, "Snare": SNARE, "Clap": CLAP, "ClosedHiHat": CLOSED_HAT,
        "OpenHiHat": OPEN_HAT, "HighTom": HIGH_TOM, "MidTom": MID_TOM, "LowTom": LOW_TOM,
    }),
    *(Kit(f"fugue-state-{name}", 1, _STARGATE, name + "-{drum}.wav",
          _FUGUE_STATE | ({"crash": CRASH, "ride": RIDE} if has_cymbals else {}))
      for name, has_cymbals in {
          "distkit": True, "synthkit": True, "x0xproc1": True, "x0xproc2": False, "sdbkit": False,
      }.items()),
    Kit("deep-house", 2, "drumkit", "assets/{drum}.mp3", {
        "kick": KICK, "snare.?": SNARE, "hatClosed.?": CLOSED_HAT, "hatOpen.?": OPEN_HAT,
        "tomHigh": HIGH_TOM, "tomMid": MID_TOM, "tomLow": LOW_TOM, "ride": RIDE,
    }),
    Kit("microlag", 1, _STARGATE, r"One-Shots/Drums/{drum}\d.wav", {
        "Kick": KICK, "Snare": SNARE, "Clap": CLAP, "Hihat": CLOSED_HAT,
    }),
    Kit("freesound-electronic", 3, "sonic-pi", "{drum}.flac", {
        "bd_(ada|fat|gas|haus)": KICK, "bd_(klub|sone|tek|zome)": KICK, "sn_.*": SNARE,
        "hat_(bdu|gump|psych|zan)": CLOSED_HAT, "hat_(cats|noiz|snap|tap)": CLOSED_HAT,
    }),
)
# fmt: on

DRUM_KITS = (*_ACOUSTIC, *_ELECTRONIC)
