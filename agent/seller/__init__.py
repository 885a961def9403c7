"""The seller: dialogue, strategy, wording and turn-taking, with no I/O and no clock."""
