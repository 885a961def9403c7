"""The pattern files as typed data, and compiled for look-up."""
