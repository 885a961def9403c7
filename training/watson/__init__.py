"""Watson Assistant's files: skills, CSV exports and recorded output."""
