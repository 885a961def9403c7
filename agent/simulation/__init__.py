"""Economies and games, described in scenario files and run on the exchange core."""
