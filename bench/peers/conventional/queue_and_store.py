"""What the API and the workers share: Celery on Redis, and a table of runs in Postgres."""

import os
from functools import cache

from celery import Celery
from psycopg.rows import dict_row
from psycopg_pool import ConnectionPool

celery = Celery(broker=os.environ["REDIS_URL"])
celery.conf.update(task_acks_late=True, worker_prefetch_multiplier=1, task_ignore_result=True)


@cache
def database() -> ConnectionPool:
    """Opened at first use, so that each forked worker has its own."""
    options = {"autocommit": True, "row_factory": dict_row}
    return ConnectionPool(os.environ["DATABASE_URL"], min_size=1, max_size=10, kwargs=options, open=True)


def execute(statement: str, *values):
    with database().connection() as connection:
        cursor = connection.execute(statement, values)
        return cursor.fetchone() if cursor.description else None
