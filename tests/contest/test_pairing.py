"""The queue's fairness, on a real store whose matches are made up."""

from collections import Counter
from random import Random

import pytest

from arena.contest import pairing
from arena.contest.pairing import PROVISIONAL, FairQueue
from arena.store.writer import write_store


class Field:
    """Entrants that are stronger the earlier they are listed."""

    def __init__(self, store, count, owed):
        self.store, self.owed, self.rng = store, owed, Random(1)
        self.versions = [f"bot{n}@1" for n in range(count)]
        self.queue = FairQueue(store, list)

    def play(self):
        if not (meeting := self.queue.next_meeting(self.versions, self.owed)):
            return None
        for black, white in (meeting, meeting[::-1]):
            lead = self.versions.index(white) - self.versions.index(black)
            winner = "black" if self.rng.gauss(lead, 3) > 0 else "white"
            row = self.store.bot_id(black), self.store.bot_id(white), winner
            query = f"INSERT INTO matches VALUES (NULL, 0, 1, 1, ?, ?, ?{', 0' * 13})"
            self.store.db.execute(query, row)
        self.queue.played.update(dict.fromkeys(meeting, 2))
        return meeting


@pytest.fixture
def store(tmp_path):
    with write_store(tmp_path) as store, store.transaction():
        yield store


@pytest.mark.parametrize("count", [2, 3, 12])
def test_all_get_their_matches_and_then_it_rests_also_after_a_restart(store, count):
    field = Field(store, count, 30)
    meetings = list(iter(field.play, None))
    assert all(first != second for first, second in meetings)
    assert min(field.queue.played[version] for version in field.versions) >= 30
    assert len(meetings) <= count * 15
    assert FairQueue(store, list).played == field.queue.played


def test_a_new_version_plays_first_and_begins_against_the_leader(store):
    field = Field(store, 8, 200)
    while min(field.queue.played[version] for version in field.versions) < PROVISIONAL:
        field.play()
    field.versions[5] = "bot5@2"
    meetings = [field.play() for _ in range(8)]
    own = [meeting for meeting in meetings if meeting[0] == "bot5@2"]
    assert len(own) >= 6 and own[0][1] == "bot0@1"


def test_a_new_leader_has_opponents_though_all_others_have_had_their_matches(store):
    field = Field(store, 6, 40)
    list(iter(field.play, None))
    field.versions[0] = "bot0@2"
    assert [first for first, _ in iter(field.play, None)] == ["bot0@2"] * 20


def test_endless_uploads_starve_nobody(store):
    field, turns = Field(store, 5, 10_000), Counter()
    for number in range(2, 402):
        field.versions[4] = f"bot4@{number}"
        turns[field.play()[0].partition("@")[0]] += 1
    assert len(turns) == 5 and min(turns.values()) >= 400 // 16


def test_a_pair_that_cannot_be_scored_holds_up_nobody(store, monkeypatch):
    field = Field(store, 3, 4)
    queue, versions = field.queue, field.versions
    monkeypatch.setattr(pairing, "RETRY_SECONDS", 3600)
    queue.postpone(queue.next_meeting(versions, 4))
    assert {first for first, _ in iter(field.play, None)} == {"bot1@1", "bot2@1"}
    monkeypatch.setattr(pairing, "RETRY_SECONDS", 0)
    versions[2] = "bot2@2"
    queue.postpone(("bot2@2", "bot0@1"))
    assert field.play() == ("bot2@2", "bot1@1")  # the leader may be the cause
