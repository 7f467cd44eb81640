"""Prints configs/five_spot.cfg as a deck for OPM Flow, to compare their speeds.

usage: opm_five_spot.py > FIVE.DATA
"""

from pathlib import Path

MAP = Path(__file__).parent.parent / "configs" / "reference" / "five_spot_permeability.csv"
N, MILLIDARCY, DAY = 60, 9.869233e-16, 86400
PRODUCERS = {"SW": (4, 4), "SE": (57, 4), "NW": (4, 57), "NE": (57, 57)}


def keyword(name: str, *records: str, listed: bool = False) -> str:
    return "\n".join([name, *(f"{record} /" for record in records), *(["/"] if listed else [])])


def deck() -> str:
    rows = [line.split(",") for line in MAP.read_text().splitlines() if line[0] != "#"]
    permeability = "\n".join(f"{float(k) / MILLIDARCY:.6g}" for row in rows[::-1] for k in row)
    shares = [k / 400 for k in range(401)]
    corey = "\n".join(f"{0.2 + 0.6 * s:.6f} {s**2:.8f} {(1 - s) ** 2:.8f} 0" for s in shares)
    # Flow does not converge from a pressure that is exactly uniform.
    pressure = "\n".join(f"{250 + 1e-3 * i + 1.37e-3 * j:.5f}" for j in range(N) for i in range(N))
    wells = {"INJ": (31, 31), **PRODUCERS}
    sizes = {"DX": 10, "DY": 10, "DZ": 10, "TOPS": 1000, "PORO": 0.2}
    return "\n".join(
        [
            "RUNSPEC\nOIL\nWATER\nMETRIC\nNOGRAV\nUNIFOUT",
            keyword("DIMENS", f"{N} {N} 1"),
            keyword("TABDIMS", "1 1 500"),
            keyword("WELLDIMS", "5 1 1 5"),
            "GRID",
            *(keyword(name, f"{N * N}*{value}") for name, value in sizes.items()),
            *(keyword(f"PERM{axis}", permeability) for axis in "XYZ"),
            "PROPS",
            keyword("SWOF", corey),
            keyword("PVTW", "250 1 1e-7 1 0"),
            keyword("PVCDO", "250 1 1e-7 5 0"),
            keyword("DENSITY", "1000 1000 1"),
            keyword("ROCK", "250 0"),
            "SOLUTION",
            keyword("PRESSURE", pressure),
            keyword("SWAT", f"{N * N}*0.2"),
            "SUMMARY",
            *(keyword(name, "") for name in ("WBHP", "WLPR", "WWCT")),
            "SCHEDULE",
            keyword(
                "WELSPECS", *(f"{w} G {i} {j} 1* OIL" for w, (i, j) in wells.items()), listed=True
            ),
            keyword("COMPDAT", *(f"{w} 2* 1 1 OPEN 2* 0.2" for w in wells), listed=True),
            keyword("WCONINJE", f"INJ WATER OPEN RATE {4e-3 * DAY} 1* 10000", listed=True),
            keyword("WCONPROD", *(f"{w} OPEN BHP 5* 200" for w in PRODUCERS), listed=True),
            keyword("TSTEP", f"40*{4.5e6 / DAY:.8f}"),
            "END",
        ]
    )


if __name__ == "__main__":
    print(deck())
