"""Plan queries and locate their lists, in arrays that each thread reuses."""

import threading
from collections.abc import Sequence

from arsearch.compute.kernels import Array
from arsearch.retrieval.matching.lists import PartLists, Places, locate
from arsearch.retrieval.query.plan import Plan
from arsearch.retrieval.query.planner import LACKS_WORD, plan_leaves

MAX_KEPT_WORDS = 1000
type Planned = tuple[Plan, Places, int]  # With what was found: see `planner`.


class _Local(threading.local):
    last: tuple[Array, Sequence[str], bytes, Planned] | None = None


_local = _Local()


def planned(parts: PartLists, policy: Array, texts: Sequence[str], leaves: bytes) -> Planned:
    """The result serves until this thread's next call. A policy belongs to one snapshot, whose parts are given.

    A search keeps no plan, since few are asked for more than their hits. If one is, its plan is usually still here.
    """
    last = _local.last
    if last and last[1] == texts and last[0] is policy and last[2] == leaves:
        return last[3]
    _local.last = None
    plan, found = plan_leaves(texts, leaves, policy)
    places, lacks_word = locate(parts, plan)
    result = plan, places, found | (LACKS_WORD * lacks_word)
    if len(plan.words) <= MAX_KEPT_WORDS:
        _local.last = policy, texts, leaves, result
    return result
