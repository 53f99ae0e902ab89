"""What each subscriber cares about, learned from labelled traffic and its context."""
