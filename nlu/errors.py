"""Errors that name a mistake in what the reader was given."""


class ModelError(Exception):
    """A model folder is missing, damaged or of a format that this release cannot load."""


class TextTooLongError(ValueError):
    """A message is longer than `MAX_TEXT_LENGTH`."""


class PatternError(Exception):
    """A pattern file has a mistake. The message names the file and the line."""
