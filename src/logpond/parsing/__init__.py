"""From lines to typed rows: the one vectorised parser that every format runs on. No I/O."""
