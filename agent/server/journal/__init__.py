"""The SQLite journal of rounds: its format, the writer that a running agent uses, and the reader."""
