"""What the ranks of a communicator hold together, and how they agree to free it.

The garbage collector runs at other moments on each rank, so it frees nothing of theirs. Instead,
whenever the ranks have met, they free what all of them have dropped by then.

Only the library's calls notice that a rank has left, so the ranks meet in one of those before they
exchange anything here.

The end of some plans waits for all ranks, which one that has met an exception must not do. So each
rank has one vote on closing such a plan, which it casts at the latest when it finalises MPI.
"""

from __future__ import annotations

import json
import os
import weakref
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from . import _exit, _native
from ._errors import NO_MEMORY, Error, InvalidError, check, refuse
from ._lock import Lock
from ._mpi import mpi_is_usable
from ._resource import Resource, advance_flights

_teams: weakref.WeakValueDictionary[int, Team] = weakref.WeakValueDictionary()
_holders: set[Team] = set()  # the teams that have resources
_lock = Lock()  # guards _teams, and is the only lock unless MPI takes threads


def _new_lock() -> Lock:
    return Lock() if _native.mpi_takes_threads() else _lock


def _result_of(vote: int) -> bool:
    """Other ranks may need this one's part of a run before they can vote."""
    while (is_yes := _native.test_vote(vote)) is None:
        advance_flights()
        os.sched_yield()
    return is_yes


class Team:
    """The ranks of one of the user's communicators. Callers hold its lock."""

    def __init__(self, comm: int) -> None:
        self.rank, self.size = _native.rank_and_size(comm)
        self.lock = self.workspace_lock = _new_lock()
        self.comm = comm  # a private copy while there are resources, as the user may free theirs
        self.resources: dict[str, Resource] = {}  # by names that all ranks share
        self._users_comm = comm
        self._votes: list[int] = []  # cast, but not waited for

    @staticmethod
    def of(comm: int) -> Team:
        with _lock:
            _native.prepare_votes()
            serial = _native.serial_of(comm)
            team = _teams.get(serial)
            if team is None:
                _exit.watch()
                team = _teams[serial] = Team(comm)
            return team

    @property
    def plan_lock(self) -> Lock:
        """For a new plan. Those of one rank need not take turns."""
        return _new_lock() if self.size == 1 else self.lock

    def make(
        self,
        call: Callable[[], tuple[int, int]],
        fault: Exception | None,
        wrap: Callable[[int], Resource],
        *,
        has_fields: bool = True,
    ) -> Resource:
        """Collective. Wraps the address that the library's `call` gives, or raises a rank's fault.

        The library does not know whether a plan has fields, so that is compared here.
        """
        for is_last_try in (False, True):
            cause = refuse(fault) if fault else None
            status, address = call()
            if status != NO_MEMORY or is_last_try:
                break
            self._free_dropped()
        check(status, cause)
        resource = wrap(address)
        names, all_have_fields = zip(
            *self._free_dropped([os.urandom(8).hex(), has_fields]), strict=True
        )
        if len(set(all_have_fields)) > 1:
            resource.release()
            rank = all_have_fields.index(False)
            raise InvalidError(f"the ranks disagree on the problem: rank {rank} has batch 0")
        self._add(names[0], resource)
        return resource

    def _add(self, name: str, resource: Resource) -> None:
        if not self.resources:
            self.comm = _native.copy_comm(self.comm)
            _holders.add(self)
        if self.size > 1 and resource.waits_to_end:
            resource.vote = _native.open_vote(self.comm)
        self.resources[name] = resource

    def close(self, plan: Resource, *, waits: bool) -> None:
        """Collective, for a plan that is dropped. Its name stays until the ranks next meet."""
        if not (plan.vote and mpi_is_usable()):
            plan.release()
            return
        refuse(Error("it has closed the plan"))  # for any rank that runs it instead of voting
        _native.start(plan.address, False, 0, 0)
        if not waits:
            self._abstain(plan)
        else:
            vote, plan.vote = plan.vote, 0
            _native.cast_vote(vote, True)
            if _result_of(vote):
                self._free_dropped()

    def exchange(self, mine: object) -> list[Any]:
        """Collective, for ranks that have just met: what each of them has to say."""
        if self.size == 1:
            return [mine]
        lines = _native.join_texts(self.comm, json.dumps(mine).encode() + b"\n").splitlines()
        return [json.loads(line) for line in lines]

    def _abstain(self, plan: Resource) -> None:
        self._votes = [vote for vote in self._votes if _native.test_vote(vote) is None]
        if plan.vote:
            _native.cast_vote(plan.vote, False)
            self._votes.append(plan.vote)
            plan.vote = 0

    def _release(self, name: str) -> None:
        resource = self.resources.pop(name)
        self._abstain(resource)
        resource.release()
        if not self.resources:
            while self._votes:
                _result_of(self._votes.pop())
            _holders.discard(self)
            _native.free_comm(self.comm)
            self.comm = self._users_comm

    def _free_dropped(self, mine: object = None) -> list[Any]:
        """Collective, for ranks that have just met. It exchanges `mine` in the same messages."""
        with ExitStack() as locks:
            dropped = _dropped_among(self.comm, locks)
            said = self.exchange([list(dropped), mine])
            common = set(dropped).intersection(*(names for names, _ in said))
            for name in said[0][0]:
                if name in common:
                    dropped[name]._release(name)
        return [theirs for _, theirs in said]


def _dropped_among(comm: int, locks: ExitStack) -> dict[str, Team]:
    """What this rank has dropped, on any communicator with these ranks that no thread is using."""
    dropped: dict[str, Team] = {}
    for team in list(_holders):
        if team.lock.acquire(blocking=False):
            if team.resources and _native.have_same_ranks(team.comm, comm):
                locks.callback(team.lock.release)
                dropped |= {n: team for n, each in team.resources.items() if each.is_dropped()}
            else:
                team.lock.release()
    return dropped
