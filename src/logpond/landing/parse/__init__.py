"""The one vectorised parser that every format declaration runs on."""
