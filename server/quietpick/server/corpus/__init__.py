"""Reading a ratings corpus and its catalogue."""
