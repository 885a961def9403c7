"""Text to mended words, with goods, units and names joined into single tokens."""
