"""What the days page shows: calendars, and all about one day."""
