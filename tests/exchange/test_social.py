import json
from decimal import Decimal

import pytest

from exchange import ApplySocialEffect, InsufficientHoldings, SocialMemory, UnknownKey
from tests.exchange.world import World


def social_world(**settings):
    world = World(**settings)
    memory = SocialMemory().attach(world.system)
    memory.learn("ada", "spring")
    return world, memory


@pytest.mark.parametrize("trust", ["social.increase_trust", "increase_trust"])
def test_information_is_traded_for_trust(trust):
    world, memory = social_world()
    world.deal({"information.spring": 1}, {trust: 0.25})
    effects = [e for e in world.events if isinstance(e, ApplySocialEffect)]
    assert [(e.name, e.source_id, e.target_id, e.effect, e.value) for e in effects] == [
        ("apply_social_effect", "ada", "ben", "information.spring", 1),
        ("apply_social_effect", "ben", "ada", "increase_trust", Decimal("0.25")),
    ]
    assert [memory.facts(party) for party in ("ada", "ben", "cy")] == [["spring"], ["spring"], []]
    assert (memory.trust("ben", "ada"), memory.trust("ada", "ben")) == (Decimal("0.25"), 0)
    assert world.holdings["ada"] == {"wood": 10}


@pytest.mark.parametrize(
    "end",
    [
        lambda w: w.respond("reject"),
        lambda w: w.system.update(99),
        lambda w: w.respond("accept"),
        lambda w: (w.respond("accept"), w.system.refuse("n1", "no", 0)),
        lambda w: (
            w.respond("accept"),
            w.holdings["ben"].set_quantity("stone", 0),
            w.system.confirm("n1", 0),
        ),
    ],
)
def test_no_effect_fires_unless_the_deal_completes(end):
    world, memory = social_world(deferred_settlement=True)
    world.propose({"information.spring": 1})
    end(world)
    assert "apply_social_effect" not in world.names()
    assert not memory.knows("ben", "spring")


def test_a_party_cannot_tell_what_it_does_not_know():
    world, _ = social_world()
    with pytest.raises(InsufficientHoldings):
        world.propose({"information.ford": 1})
    assert world.deal(ask={"information.ford": 1}).status == "FAILED"


def test_a_host_chooses_which_keys_are_intangible():
    world = World(intangibles="favour")
    world.deal({"favour.small": 2})
    assert world.events[-2].effect == "favour.small"
    with pytest.raises(UnknownKey):
        world.propose({"increase_trust": 1})


def test_effects_add_up_and_survive_saving():
    world, memory = social_world()
    for key in ("social.increase_trust", "social.increase_trust", "social.decrease_trust", "social.praise"):
        world.deal({key: 0.1}, {})
    restored = SocialMemory.from_dict(json.loads(json.dumps(memory.to_dict())))
    assert restored.trust("ada", "ben") == restored.total("ada", "ben", "praise") == Decimal("0.1")
    assert restored.knows("ada", "spring")
