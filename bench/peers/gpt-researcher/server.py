"""GPT Researcher on its defaults, behind the two routes that the bench uses for every system."""

import asyncio
import os
import uuid

from fastapi import FastAPI
from gpt_researcher import GPTResearcher
from gpt_researcher.retrievers import TavilySearch

# Its default search provider has no setting for its address.
TavilySearch.base_url = property(lambda self: os.environ["SEARCH_URL"], lambda self, value: None)

app = FastAPI()
runs: dict[str, asyncio.Task] = {}


async def research(topic: str) -> str:
    researcher = GPTResearcher(query=topic)
    await researcher.conduct_research()
    return await researcher.write_report()


@app.post("/api/v1/runs", status_code=202)
async def start(request: dict):
    run_id = uuid.uuid4().hex
    runs[run_id] = asyncio.create_task(research(request["topic"]))
    return {"run_id": run_id}


@app.get("/api/v1/runs/{run_id}")
async def show(run_id: str):
    run = runs[run_id]
    if not run.done():
        return {"status": "running"}
    if run.exception():
        return {"status": "failed", "error_message": repr(run.exception())}
    return {"status": "complete", "final_report": run.result()}
