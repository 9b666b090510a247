"""Local plans, kept within a bound on memory. A thread borrows one without taking a lock."""

import functools
import itertools
import os
import threading
from typing import Any, NamedTuple

from ._errors import InvalidError, NoMemoryError
from ._plan import Plan
from ._problem import integer

# What a plan takes beside its workspace: the library's schedules, and Python's objects.
PLAN_BYTES = 128 << 10

next_use = itertools.count().__next__


class CacheInfo(NamedTuple):
    plans: int
    bytes: int
    limit: int


class Pool:
    """The plans of one problem, as many as threads have needed at once.

    A borrower puts its plan back into the list that it took it from. So the cache can give up a
    pool's plans at any time, by replacing that list.
    """

    def __init__(self, keywords: dict[str, Any]) -> None:
        self.keywords = keywords
        self.idle: list[Plan] = []
        self.plans = self.nbytes = self.last_use = 0

    def new_plan(self) -> tuple[Plan, list[Plan]]:
        """It comes with the list to put it back into."""
        try:
            plan = Plan(**self.keywords)
        except NoMemoryError:
            clear_cache()
            plan = Plan(**self.keywords)
        nbytes = plan.workspace_bytes + PLAN_BYTES
        with _Cache.lock:
            if self.nbytes + nbytes > _Cache.limit:
                return plan, []
            _shrink_to(_Cache.limit - nbytes, keep=self)
            self.plans, self.nbytes = self.plans + 1, self.nbytes + nbytes
            self.last_use = next_use()
            _Cache.pools.add(self)
            _Cache.nbytes += nbytes
            return plan, self.idle


class _Cache:
    limit = 512 << 20
    nbytes = 0
    pools: set[Pool] = set()  # those that have plans  # noqa: RUF012
    lock = threading.RLock()

    @classmethod
    def renew_lock(cls) -> None:
        """The thread that held it is not in a forked child, and may have been counting."""
        cls.lock, cls.nbytes = threading.RLock(), sum(pool.nbytes for pool in cls.pools)


os.register_at_fork(after_in_child=_Cache.renew_lock)


def _shrink_to(nbytes: int, keep: Pool | None = None) -> None:
    while _Cache.nbytes > nbytes:
        pool = min(_Cache.pools - {keep}, key=lambda each: each.last_use)
        _Cache.pools.remove(pool)
        _Cache.nbytes -= pool.nbytes
        pool.plans, pool.nbytes, pool.idle = 0, 0, []


@functools.lru_cache(maxsize=4096)
def pool_of(device: int | None, **keywords: Any) -> Pool:
    """For Plan(**keywords), which the caller makes and runs on that GPU. None is the host."""
    return Pool({"platform": "host" if device is None else "cuda", **keywords})


def cache_info() -> CacheInfo:
    """The plans that are kept, their memory on the host and on GPUs, and its limit."""
    with _Cache.lock:
        return CacheInfo(sum(pool.plans for pool in _Cache.pools), _Cache.nbytes, _Cache.limit)


def set_cache_limit(nbytes: int) -> None:
    """Bounds the memory of the plans that are kept. Those that were used longest ago go first."""
    if integer("nbytes", nbytes) < 0:
        raise InvalidError(f"nbytes is {nbytes}; it may not be negative")
    with _Cache.lock:
        _Cache.limit = int(nbytes)
        _shrink_to(_Cache.limit)


def clear_cache() -> None:
    """Frees the plans that are kept."""
    with _Cache.lock:
        _shrink_to(0)
