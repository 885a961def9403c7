"""What the network can say of a message and of each number in it."""

from enum import StrEnum


class Stance(StrEnum):
    NONE = "none"
    TAKE = "take"  # "I'll take it"
    YES = "yes"  # "yes", "looks right"
    OK = "ok"
    THEN = "then"  # a yes, and then a new order
    MAYBE = "maybe"
    NO = "no"


class Role(StrEnum):
    NONE = "none"
    OFFER = "offer"
    EACH = "each"
    LESS = "less"
    MORE = "more"
    PERCENT = "percent"
    QUOTED = "quoted"
    REFUSED = "refused"
    BUDGET = "budget"
    WORTH = "worth"


class Whom(StrEnum):
    ANYONE = "anyone"
    US = "us"
    RIVAL = "rival"
    BOTH = "both"
    OTHER = "other"


AGREEING = (Stance.TAKE, Stance.YES, Stance.OK)
PROPOSING = (Role.OFFER, Role.EACH, Role.LESS, Role.MORE, Role.PERCENT)
YESES = (*AGREEING, Stance.THEN)
_ASKING = """haggle split walk_away bulk free trim spend_rest stall quote breakdown included why_price
    good_price validity rival_price why_us reconsider undo meant_you not_you money finished leave price
    price_list catalogue availability not_stocked units limits quality specials costs delivery payment recipe
    servings how_to_bake flavourings which_bake yield can_bake complete advice rules scoring time how_to_buy
    both_sellers money_left spent pantry booked joke identity rivalry same_price"""
_SHARING = "misunderstood occasion novice hardship hurry likes dislikes have"
_COURTESY = "greeting thanks apology compliment rude ack wellbeing"
# The topics of one kind share a chance, so that a greeting takes none from the question that follows it.
TOPIC_KINDS = tuple(tuple(kind.split()) for kind in (_ASKING, _SHARING, _COURTESY))
QUESTIONS, _, COURTESIES = TOPIC_KINDS
TOPICS = tuple(topic for kind in TOPIC_KINDS for topic in kind)
