"""What the server accepts. A request past any of these is refused with the limit's name."""

from nlu.reading import MAX_TEXT_LENGTH

BODY_BYTES = 64 * 1024
NESTING = 16
TEXT_LENGTH = MAX_TEXT_LENGTH
BULK_TEXTS = 500
NAME_LENGTH = 64
ID_LENGTH = 128
GOODS = 100
UNIT_COST = 1_000_000
ROUND_SECONDS = 24 * 3600
SPEAKERS = 8
ROUNDS = 500
WAITING_MESSAGES = 1000  # while the model loads
