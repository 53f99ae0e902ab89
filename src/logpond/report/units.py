"""Numbers, days and long text as people read them."""

from datetime import date

SIZES = ("B", "kB", "MB", "GB", "TB", "PB", "EB")
COUNTS = ("", "thousand", "million", "billion", "trillion")


def _scaled(value: float, units: tuple[str, ...]) -> str:
    """Three significant digits, in the largest unit that leaves one before the point."""
    power = 0
    while value >= 999.5 and power < len(units) - 1:
        value, power = value / 1000, power + 1
    decimals = 0 if not power else (value < 99.95) + (value < 9.995)
    return f"{value:,.{decimals}f}\u00a0{units[power]}"


def size(count: float) -> str:
    return _scaled(count, SIZES)


def number(count: float) -> str:
    return f"{count:,.0f}"


def rounded(count: float) -> str:
    return number(count) if count < 1_000_000 else _scaled(count, COUNTS)


def figure(value: float | None) -> str:
    """A number of any size and unit."""
    if value is None:
        return "–"
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:,.2f}" if abs(value) >= 0.1 else f"{value:.2g}"


def percent(part: float, whole: float = 1) -> str:
    """Only none is 0%, and only all is 100%."""
    if not whole:
        return "–"
    share = part / whole
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.0%}" if share in (0, 1) else f"{share:.1%}"


def change(now: float, before: float) -> str:
    if now == before:
        return "no change"
    return f"{'▲' if now > before else '▼'}\u00a0{abs(now - before) / before:,.1%}"


def milliseconds(count: float) -> str:
    if count >= 999.5:
        return _scaled(count, ("ms", "s"))
    return f"{count:.{2 if count < 99.5 else 3}g}\u00a0ms"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes < 60:
        return f"{minutes}\u00a0min {rest}\u00a0s" if minutes else f"{rest}\u00a0s"
    return f"{minutes // 60:,}\u00a0h {minutes % 60}\u00a0min"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: str, longest: int = 160) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def span(first: str, last: str | None = None) -> str:
    """A day or a range of days. A month or year that both ends share is said once."""
    start, end = date.fromisoformat(first), date.fromisoformat(last or first)
    ending = f"{end.day} {end:%B %Y}"
    if start == end:
        return ending
    month = f" {start:%B}" if (start.year, start.month) != (end.year, end.month) else ""
    year = f" {start.year}" if start.year != end.year else ""
    return f"{start.day}{month}{year} – {ending}"
