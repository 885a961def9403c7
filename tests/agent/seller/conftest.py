import pytest

from tests.agent.seller.shop import Shop


@pytest.fixture
def shop(reader):
    return Shop(reader)
