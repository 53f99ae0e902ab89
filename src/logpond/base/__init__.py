"""What every layer uses: errors, days, progress and a few small tools."""
