"""The doctor's checks, and making the warehouse's files match the catalog again."""
