"""Negotiations and atomic transfers between any parties."""
