"""Deciding which item of a catalogue a title or an outside id means."""
