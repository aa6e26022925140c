"""The Dask workers of a run: who has come and gone, who may play, and who has a core free."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from arena.errors import ArenaError
from arena.games import native
from arena.tournament.cluster.link import Link
from arena.tournament.cluster.machine import Share, cores_of
from arena.tournament.cluster.member import GONE, Member
from arena.tournament.cluster.parcels import pack
from arena.tournament.cluster.station import Field, close_stations
from arena.tournament.config import Config
from arena.tournament.loop import Observer


class Members:
    def __init__(self, link: Link, config: Config, observer: Observer) -> None:
        self._link, self._observer = link, observer
        entrants = tuple(side.entrant for side in config.sides)
        self._field = Field(entrants, config.boards, config.limits, config.base, config.path)
        self._parcels = pack(entrants, config.path)
        self._members: dict[str, Member] = {}
        self._checks: dict[Member, Iterator[None]] = {}
        self._any_passed = self._waiting = False

    def __iter__(self) -> Iterator[Member]:
        return iter(list(self._members.values()))

    def update(self) -> list[Member]:
        """Take in new workers and move their checks on. Returns those that have left."""
        present = self._link.workers()
        left = [member for member in self if member.address not in present]
        for member in left:
            self.remove(member)
        for address, about in present.items():
            if address not in self._members:
                member = self._members[address] = Member(self._link, address, about)
                self._checks[member] = member.checks(self._field, self._parcels, self._has_room)
        for member in list(self._checks):
            self._advance(member)
        self._mind_absence()
        return left

    def remove(self, member: Member) -> None:
        """If the worker is still there, it is checked again like a new one."""
        member.dismiss()
        del self._members[member.address]
        self._checks.pop(member, None)

    def free_slots(self) -> list[Member]:
        """A member for each batch that may start now, the least busy first."""
        room = self._room()
        slots = [(n, m) for m in self if m.ready for n in range(m.load, m.slots)]
        free = []
        for _, member in sorted(slots, key=lambda slot: slot[0]):
            if member.survey and room[machine := member.survey.share.machine] > 0:
                room[machine] -= 1
                free.append(member)
        return free

    def close(self) -> None:
        """The leases would end the bots too, but only after the runner has gone."""
        opened = [member for member in self if member.survey]
        addresses, leases = [m.address for m in opened], [m.lease for m in opened]
        self._link.interrupt(addresses, close_stations, leases)
        for member in self:
            member.dismiss()

    def _room(self) -> Counter[str]:
        """The idle cores of each machine."""
        shares: defaultdict[str, list[Share]] = defaultdict(list)
        room: Counter[str] = Counter()
        for member in self:
            if member.survey:
                shares[member.survey.share.machine].append(member.survey.share)
                room[member.survey.share.machine] -= member.load
        room.update({machine: cores_of(parts) for machine, parts in shares.items()})
        return room

    def _has_room(self, member: Member) -> bool:
        return member.survey is not None and self._room()[member.survey.share.machine] > 0

    def _advance(self, member: Member) -> None:
        try:
            next(self._checks[member])
        except GONE:
            self.remove(member)
        except ArenaError as error:
            self._link.workers()  # if the scheduler is lost, the worker is not to blame
            del self._checks[member]
            member.dismiss()
            member.refusal = f"{member.label} gets no matches: {error}"
            self._fail_if_all_refused()
            self._observer.warn(member.refusal)
        except StopIteration:
            del self._checks[member]
            self._any_passed = True
            if native.in_use() and member.survey and not member.survey.native:
                self._observer.warn(f"{member.label} lacks the native rules, so bots search slowly")

    def _fail_if_all_refused(self) -> None:
        if not self._any_passed and all(member.refusal for member in self):
            lines = [f"  {member.refusal}" for member in self]
            raise ArenaError("\n".join(["no Dask worker can play this tournament", *lines]))

    def _mind_absence(self) -> None:
        absent = all(member.refusal for member in self)
        if absent and not self._waiting:
            self._observer.note(f"Waiting for a Dask worker to join {self._link.address}.")
        self._waiting = absent
