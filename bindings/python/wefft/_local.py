"""The team of a plan without a communicator: this process alone, which never calls MPI."""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

from ._errors import check, refuse
from ._lock import Lock
from ._resource import Resource


class LocalTeam:
    """As a Team, for one plan and its allocations. Each is freed as soon as it is dropped."""

    rank, size, comm = 0, 1, None
    workspace_lock = Lock()  # of all local plans that may share a workspace

    def __init__(self) -> None:
        self.lock = self.plan_lock = Lock()
        self.resources: weakref.WeakSet[Resource] = weakref.WeakSet()
        _teams.add(self)

    def make(
        self,
        call: Callable[[], tuple[int, int]],
        fault: Exception | None,
        wrap: Callable[[int], Resource],
        *,
        has_fields: bool = True,
    ) -> Resource:
        _free_dropped()
        cause = refuse(fault) if fault else None
        status, address = call()
        check(status, cause)
        resource = wrap(address)
        self.resources.add(resource)
        owner = resource.owner and resource.owner()
        weakref.finalize(owner, _free_dropped, (self, resource)).atexit = False
        return resource

    def close(self, plan: Resource, *, waits: bool) -> None:
        plan.release()
        _free_dropped()

    def exchange(self, mine: object) -> list[Any]:
        return [mine]


_teams: weakref.WeakSet[LocalTeam] = weakref.WeakSet()
_dropped: list[tuple[LocalTeam, Resource]] = []


def _try_to_free(team: LocalTeam, resource: Resource) -> bool:
    with ExitStack() as held:
        for lock in (team.lock, resource.lock):
            if not lock.acquire(blocking=False):
                return False
            held.callback(lock.release)
        resource.release()
        return True


def _free_dropped(*more: tuple[LocalTeam, Resource]) -> None:
    """The collector calls this on any thread, so what is locked is left for the next call."""
    _dropped.extend(more)
    locked = []
    with suppress(IndexError):
        while entry := _dropped.pop():
            if not _try_to_free(*entry):
                locked.append(entry)
    _dropped.extend(locked)


def _renew_locks() -> None:
    """The threads that held them are not in a forked child."""
    old_workspace_lock, LocalTeam.workspace_lock = LocalTeam.workspace_lock, Lock()
    for team in _teams:
        team.lock = team.plan_lock = Lock()
        for resource in team.resources:
            shares = resource.lock is old_workspace_lock
            resource.lock = LocalTeam.workspace_lock if shares else team.lock
            resource.is_calling_back = False


os.register_at_fork(after_in_child=_renew_locks)
