"""Time enerprop's commands, Python API and web API beside its peers, and write docs/speed.md.

Each result is kept in the work folder, so a second call runs only what is missing.
"""

import argparse
from fnmatch import fnmatch
from pathlib import Path

from benchmarks.speed.cases import SECTIONS
from benchmarks.speed.page import PAGE, row, write_page
from benchmarks.speed.timing import median_timing
from benchmarks.speed.workplace import Workplace


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    sections = ", ".join(SECTIONS)
    parser.add_argument(
        "cases", nargs="*", default=["*"], help=f"{sections}, or names such as 'bonds-1000-*'"
    )
    parser.add_argument("--scoring", type=Path, default="../shared/data/scoring", help="the scoring tables")
    parser.add_argument("--work", type=Path, default="build/speed", help="for inputs, peers and results")
    parser.add_argument("--page", type=Path, default=PAGE, help="the page to write")
    parser.add_argument("--again", action="store_true", help="replace results that are there already")
    parser.add_argument("--rounds", type=int, default=1, help="keep the median of so many runs of each case")
    parser.add_argument("--list", action="store_true", help="name the chosen cases, and run nothing")
    arguments = parser.parse_args()

    chosen = []
    for pattern in arguments.cases:
        named = [case for cases in SECTIONS.values() for case in cases if fnmatch(case.name, pattern)]
        chosen += SECTIONS.get(pattern) or named or parser.error(f"no case is called '{pattern}'")
    if arguments.list:
        print(*(case.name for case in chosen), sep="\n")
        return
    place = Workplace(arguments.work.resolve(), arguments.scoring.resolve())
    timings = {case: [] for case in chosen if arguments.again or not place.result(case.name)}
    # In turn, so that a slow spell of the machine falls on ours and the peer's alike.
    for case in list(timings) * arguments.rounds:
        timings[case].append(timing := case.measure(place))
        place.keep(case.name, median_timing(timings[case]))
        print(
            row(case, timing), f"{timing.wall_s:.1f} s, other work {timing.other_cores:.2f} cores", flush=True
        )
    write_page(place, arguments.page)


if __name__ == "__main__":
    main()
