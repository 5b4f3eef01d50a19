"""Counts the judge calls that each token with a budget has made today, on all replicas together."""

from datetime import UTC, datetime

import sqlalchemy as sa

from das_orchestrator.sql.database import Database
from das_orchestrator.sql.tables import spending


def today() -> str:
    return datetime.now(UTC).date().isoformat()


class Spending:
    """Counts calls, by a token's name and the day."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def spend(self, caller: str, calls: int, budget: int) -> int:
        """Take up to `calls` from today's budget, and say how many."""
        day = today()
        row = self._database.insert(spending).values(caller=caller, day=day, calls=0)
        # Updating the row locks it, so that two replicas cannot both take the last call.
        locked = row.on_conflict_do_update(
            index_elements=["caller", "day"], set_={"calls": spending.c.calls}
        )

        def transaction(connection: sa.Connection) -> int:
            spent: int = connection.scalar(locked.returning(spending.c.calls))
            allowed = min(calls, max(budget - spent, 0))
            connection.execute(
                spending.update().where(_of(caller, day)).values(calls=spent + allowed)
            )
            return allowed

        return await self._database.run(transaction)

    async def refund(self, caller: str, calls: int) -> None:
        # Just after midnight, the calls may have been yesterday's.
        rest = sa.case((spending.c.calls > calls, spending.c.calls - calls), else_=0)
        await self._database.execute(
            spending.update().where(_of(caller, today())).values(calls=rest)
        )

    async def left(self, caller: str, budget: int) -> int:
        rows = await self._database.rows(spending.select().where(_of(caller, today())))
        return max(budget - sum(int(row.calls) for row in rows), 0)

    async def purge(self) -> None:
        await self._database.execute(spending.delete().where(spending.c.day < today()))


def _of(caller: str, day: str) -> sa.ColumnElement[bool]:
    return sa.and_(spending.c.caller == caller, spending.c.day == day)
