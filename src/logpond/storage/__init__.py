"""Files on a disk or a server: those of the sources, and those of the warehouse."""
