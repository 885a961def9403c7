"""The groups of topics that the grammar treats alike. Each topic is a file of examples in the corpus."""

from nlu.commands import Modifier, Verb


def _group(names: str) -> tuple[str, ...]:
    return tuple(names.split())


# The verb of a clause that no rule has.
VERBS = {
    "add": Verb.ADD,
    "remove": Verb.REMOVE,
    "change": Verb.SET,
    "only": Verb.ONLY,
    "keep": Verb.KEEP,
    "have": Verb.OWN,
}
# What a clause that no rule has does to all that was said before it.
STANCES = {
    **dict.fromkeys(_group("refuse walk_away misunderstood undo start_over not_you"), Modifier.NEGATED),
    **dict.fromkeys(_group("haggle split free trim"), Modifier.CONDITIONAL),
    "stall": Modifier.DELAYED,
}

# Goods and dishes are ordered in a clause on one of these topics, or on none,
_ASKING_FOR = _group(
    """order offer yes same_again everything take_tip start_over free misunderstood reconsider apology
    earlier_offer first_offer plain reversed meant_you greeting leave finished hurry split trim undo
    occasion"""
)
ORDERING = ("", *VERBS, *_ASKING_FOR)
# on these only with an amount or a verb,
PRICING = _group("price price_list availability quote bulk haggle refuse walk_away stall")
REMARKING = _group("hedge ack approve thanks rude")
# and on these unless the clause is a question. On any other, such as a user's own, they are mostly talk.
KNOWLEDGE = _group(
    """recipe yield flavourings included units breakdown can_bake which_bake scoring pantry booked advice
    complete money_left rules both_sellers how_to_buy rival_price time"""
)

# What may go with a yes without weakening it.
BESIDE_A_YES = _group("yes approve thanks compliment finished occasion likes hurry reconsider")
# After a question about the offer itself, a mild yes may still be weighing it up.
WEIGHING = _group(
    """price price_list quote breakdown included yield quality units bulk specials costs why_price why_us
    rival_price hedge"""
)
# Worth a command even when the clause is only a yes or a courtesy.
COURTEOUS = _group("yes ack approve thanks greeting compliment apology finished leave meant_you")
# In a clause on one of these, a sum is what the buyer has rather than what they offer,
OF_THE_PURSE = _group("advice money_left spend_rest trim yield can_bake scoring hardship")
# a sum is said in passing,
ASIDES = (*KNOWLEDGE, *_group("chat hedge payment why_price quote ack"))
# a bare number is no sum at all,
ON_THE_GAME = _group("both_sellers why_us time rules recipe flavourings which_bake units")
# and a good that is not on sale is not being asked for.
PERSONAL = _group("chat occasion likes dislikes have hurry")
