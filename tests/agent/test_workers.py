import os

import pytest

from agent.workers import map_in_order
from nlu.errors import UserError


def test_a_worker_that_dies_is_told_to_the_user():
    with pytest.raises(UserError, match="try fewer with --jobs"):
        list(map_in_order(os._exit, [1, 1], workers=2))
