"""Plays dialogue files through the real seller."""
