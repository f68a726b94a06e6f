"""What training must never see: the measured works, and those that constants are fitted on."""

import re
import zlib

HELD_OUT = {
    "Bach: Well-Tempered Clavier, BWV 854, 858, 863, 865, 870, 874, 876, 887 and 889": (
        r"BachJS/BWV8(54|58|63|65|70|74|76|87|89)"
    ),
    "Beethoven: sonatas 5, 7, 10, 12, 16, 18, 21, 23 and 27": (
        r"BeethovenLv/O(10|14|26|31|53|57|90)/"
    ),
    "Chopin: Barcarolle, Berceuse, and sonatas 2 and 3": (
        r"first-editions/kern/0(35|57|58|60)|ChopinFF/O(35|57|58|60)/|chopin.*(sonat|berce|barca)"
    ),
    "Chopin: etudes op. 10 no. 2, and op. 25 nos. 4, 8 and 11": (
        r"first-editions/kern/(010.*002|025.*0(04|08|11))\.|ChopinFF/O(10|25)/|chopin.*etud"
    ),
    "Debussy: Images, book 1": r"DebussyC/L110",
    "Haydn: sonatas Hob. XVI 32, 49 and 50": r"HaydnFJ/HOB-XVI-(32|49|50)",
    "Liszt: Transcendental Etudes 3 and 9": r"LisztF/S\.?139",
    "Mozart: sonata 12, K. 332": r"MozartWA/KV332",
    "Prokofiev: Toccata": r"Prokofiev",
    "Rachmaninoff: preludes op. 23 nos. 4 and 6": r"RachmaninoffS/O23",
    "Ravel: Miroirs": r"Ravel.*Miroirs",
    "Schubert: impromptus D. 899 and Moments musicaux": r"SchubertF/D(899|780)",
    "Schumann: Kreisleriana and Toccata": r"SchumannR/O(16|7)/",
}
"""Each with a pattern for its paths in the collections. Some take the whole opus with them."""
_KEPT_ASIDE_ONE_IN = 12


def is_held_out(path: str) -> bool:
    return any(re.search(pattern, path) for pattern in HELD_OUT.values())


def is_kept_aside(name: str) -> bool:
    return zlib.crc32(name.encode()) % _KEPT_ASIDE_ONE_IN == 0
