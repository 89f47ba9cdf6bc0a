"""What the page draws for a question of odds."""

import pytest

from helpers import rules
from throwbook.web.odds_chart import chart

RULES = """
procedure coin
  result 1D2
procedure flood
  let rolled = faces of 200D100
  result 1 if rolled.100 above 0 and 1D2 is 1 else 2
"""


@pytest.mark.parametrize(("rule", "estimated"), [("coin", False), ("flood", True)])
def test_only_an_estimate_is_marked(rule, estimated):
    found = chart(rules(RULES), rule, {}, None, 0, None)
    assert [(bar["label"], bar["percent"].startswith("~"), bar["exact"]) for bar in found["bars"]] == [
        (label, estimated, "" if estimated else "1/2") for label in "12"
    ]
    assert ["estimate" in notice for notice in found["notices"]] == [True] * estimated
