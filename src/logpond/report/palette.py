"""The charts' colours, and what stands in for them on a dark page."""

# Told apart with the common kinds of colour blindness. Greys are for what has no name of its own.
COLOURS = ("#2563a8", "#e08a1e", "#2a9d8f", "#b4508b", "#6fb1e3", "#7a63c4")
OTHER, UNLABELLED = "#7d8896", "#cbd2da"
RULES = "#1f4e79"

ON_DARK = {
    COLOURS[0]: "#4a8fdd",
    COLOURS[3]: "#cf6ba6",
    COLOURS[4]: "#a9d5f5",
    COLOURS[5]: "#9a85e0",
    OTHER: "#98a3b1",
    UNLABELLED: "#5f6c7e",
    RULES: "#3f7fc0",
}


def themed(colour: str) -> str:
    """As CSS, for both modes."""
    return f"light-dark({colour}, {ON_DARK.get(colour, colour)})"
