"""The SQLite journal of rounds: its format, its writers, and what reads past rounds."""
