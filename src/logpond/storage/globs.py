"""Matching a glob one name at a time. Python's `glob` passes over whatever it cannot read."""

from fnmatch import fnmatchcase

# The rests of a glob that may yet match below a folder. An empty one has matched.
Globs = frozenset[tuple[str, ...]]


def after(globs: Globs, name: str) -> Globs:
    """What is left of `globs` below `name`. A matched folder is read whole."""
    left: set[tuple[str, ...]] = set()
    for glob in globs:
        if not glob or glob == ("**",):
            left.add(())
        elif glob[0] == "**":
            left |= {glob, *after(frozenset([glob[1:]]), name)}
        elif name == glob[0] or fnmatchcase(name, glob[0]):
            left.add(glob[1:])
    return frozenset(left)
