"""Keeping a warehouse small and sound: retention, compaction and the doctor."""
