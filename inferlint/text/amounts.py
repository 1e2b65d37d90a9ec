"""Large numbers for people."""


def in_bytes(count: int) -> str:
    """`1.5 MiB`."""
    return _scaled(count, 1024, ("bytes", "KiB", "MiB", "GiB", "TiB"))


def in_short(count: int) -> str:
    """`1.5 M`."""
    return _scaled(count, 1000, ("", "k", "M", "G", "T")).rstrip()


def _scaled(count: int, base: int, units: tuple[str, ...]) -> str:
    power = max(p for p in range(len(units)) if p == 0 or count >= base**p)
    return f"{count / base**power:.1f} {units[power]}" if power else f"{count} {units[0]}"
