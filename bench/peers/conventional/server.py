"""The API: it stores a run, queues it, and reports on it."""

import uuid

from fastapi import FastAPI
from langgraph.checkpoint.postgres import PostgresSaver
from queue_and_store import celery, database, execute

PostgresSaver(database()).setup()
execute("create table if not exists runs (id text primary key, status text, final_report text, error_message text)")

app = FastAPI()


@app.post("/api/v1/runs", status_code=202)
def start(request: dict):
    run_id = uuid.uuid4().hex
    execute("insert into runs (id, status) values (%s, 'pending')", run_id)
    celery.send_task("research", [run_id, request["topic"]])
    return {"run_id": run_id}


@app.get("/api/v1/runs/{run_id}")
def show(run_id: str):
    return execute("select * from runs where id = %s", run_id)
