"""Which worker is on which trial. Optuna keeps no such record, and no budget either.

A worker holds one ticket for a whole shift. While it is between trials, the ticket has no number.
"""

from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sql

from search.storage.database import TICKETS

GRACE_SECONDS = 10  # without a heartbeat, before a ticket's driver counts as dead


class Ticket(NamedTuple):
    owner: str
    number: int | None
    is_stale: bool


class Tickets:
    """The tickets of one study."""

    def __init__(self, engine: sql.Engine, study: str) -> None:
        self.engine, self.study = engine, study

    def announce(self, owner: str) -> list[str]:
        """Say that `owner` is about to ask for a trial. Return the others that are.

        Of two that announce at once, at least one sees the other, so no lock is needed.
        """
        with self.engine.connect() as db:
            if not db.execute(_NUMBER, {"holder": owner, "number": None}).rowcount:
                db.execute(TICKETS.insert(), {"owner": owner, "study": self.study})
            db.commit()
            return [each for each in db.scalars(_ASKING, {"study": self.study}) if each != owner]

    def assign(self, owner: str, number: int) -> bool:
        """False if the ticket was taken away meanwhile."""
        with self.engine.begin() as db:
            return bool(db.execute(_NUMBER, {"holder": owner, "number": number}).rowcount)

    def beat(self, owners: Collection[str]) -> None:
        with self.engine.begin() as db:
            held = TICKETS.c.owner.in_(owners)
            db.execute(TICKETS.update().where(held).values(heartbeat=sql.func.now()))

    def remove(self, owners: Collection[str]) -> None:
        with self.engine.begin() as db:
            db.execute(TICKETS.delete().where(TICKETS.c.owner.in_(owners)))

    def read(self) -> list[Ticket]:
        """Their age is by the database's clock, on which all machines agree."""
        query = sql.select(TICKETS.c.owner, TICKETS.c.number, TICKETS.c.heartbeat, sql.func.now())
        with self.engine.connect() as db:
            return [
                Ticket(owner, number, abs((now - beat).total_seconds()) > GRACE_SECONDS)
                for owner, number, beat, now in db.execute(
                    query.where(TICKETS.c.study == self.study)
                )
            ]


_NUMBER = TICKETS.update().where(TICKETS.c.owner == sql.bindparam("holder"))
_ASKING = sql.select(TICKETS.c.owner).where(
    TICKETS.c.study == sql.bindparam("study"), TICKETS.c.number.is_(None)
)
