"""CAS numbers that a spreadsheet took for dates: 75-05-8 becomes 8 May 1975."""

import datetime
import re

from enerprop.molecules.names import UnknownNameError, check_digit

_TIME = r"(?:[ T]0?0:00(?::00)?)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.](\d\d?)[-/.](\d\d|(?<!-)\d){_TIME}")
_YEAR_LAST = re.compile(rf"(\d\d?)[/.](\d\d?)[/.](\d{{4}}|\d\d){_TIME}|(\d\d)-(\d\d)-(\d{{4}}){_TIME}")


def was_cas_number(cell: object) -> tuple[str, str] | None:
    """For a date, the CAS number that it was and a note that says so. None for any other cell.

    The check digit settles the century and the order of day and month. Where it cannot, this raises.
    """
    if isinstance(cell, datetime.date):
        shown, dates = cell.isoformat()[:10], [(cell.year, cell.month, cell.day)]
    elif not (isinstance(cell, str) and (shown := cell.strip())[:1].isdigit()):
        return None
    elif found := _YEAR_FIRST.fullmatch(shown):
        dates = [(int(found[1]), int(found[2]), int(found[3]))]
    elif found := _YEAR_LAST.fullmatch(shown):
        first, second, year = map(int, filter(None, found.groups()))
        dates = [(year, first, second), (year, second, first)]
    else:
        return None
    numbers = {
        f"{start}-{month:02}-{day}"
        for year, month, day in dates
        # CAS numbers start at 50-00-0. A year that was saved with two digits may be of any century.
        for start in (year, *([year - 1900] if 1950 <= year < 2000 else []))
        if year >= 1900 and 1 <= month <= 12 and day == check_digit(f"{start}{month:02}")
    }
    if len(numbers) != 1:
        raise UnknownNameError(
            f"the cell holds the date {shown}. Spreadsheets turn CAS numbers into dates: "
            "format the column as text and type it again"
        )
    (cas,) = numbers
    return cas, f"the date {shown} was taken for the CAS number {cas}, which a spreadsheet turns into it"
