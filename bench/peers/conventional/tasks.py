"""The Celery worker. It runs the graph, with a checkpoint in Postgres after every node."""

from functools import cache

from graph import builder
from langgraph.checkpoint.postgres import PostgresSaver
from queue_and_store import celery, database, execute


@cache
def graph():
    return builder.compile(checkpointer=PostgresSaver(database()))


@celery.task(name="research")
def research(run_id: str, topic: str):
    execute("update runs set status = 'running' where id = %s", run_id)
    try:
        state = graph().invoke({"topic": topic}, {"configurable": {"thread_id": run_id}})
    except Exception as error:
        execute("update runs set status = 'failed', error_message = %s where id = %s", repr(error), run_id)
        raise
    execute("update runs set status = 'complete', final_report = %s where id = %s", state["report"], run_id)
