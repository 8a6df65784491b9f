"""The conventional research graph: planner, one researcher pass per question in turn, synthesizer, writer."""

import json
import operator
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, TypedDict

import httpx
from bs4 import BeautifulSoup
from langchain_openai import ChatOpenAI
from langgraph.graph import END, START, StateGraph

QUESTIONS = 4
PAGES = 5
PAGE_CHARACTERS = 4000
TIMEOUT_SECONDS = 20  # Conductor's limit for one request.

model = ChatOpenAI(model="simulated")
http = httpx.Client(timeout=TIMEOUT_SECONDS, follow_redirects=True, limits=httpx.Limits(max_connections=None))


class State(TypedDict):
    topic: str
    questions: list[str]
    notes: Annotated[list[str], operator.add]
    sources: Annotated[list[dict], operator.add]
    synthesis: str
    report: str


def ask(instructions: str, state: State, *material: str) -> str:
    prompt = "\n\n".join([f"Topic: {state['topic']}", *material])
    return model.invoke([("system", instructions), ("user", prompt)]).content


def read_page(hit: dict) -> str:
    """The page's text, or the search's snippet if the page cannot be had."""
    try:
        soup = BeautifulSoup(http.get(hit["url"]).raise_for_status().text, "lxml")
    except httpx.HTTPError:
        return hit["content"]
    for element in soup(["script", "style", "nav", "header", "footer", "aside"]):
        element.decompose()
    return soup.get_text(" ", strip=True)[:PAGE_CHARACTERS]


def planner(state: State):
    reply = ask(f'Break the topic into {QUESTIONS} research questions. Reply as JSON: {{"questions": [...]}}', state)
    return {"questions": json.loads(reply)["questions"]}


def researcher(state: State):
    question = state["questions"][len(state["notes"])]
    hits = http.get(os.environ["SEARCH_URL"], params={"q": question, "format": "json"}).json()["results"][:PAGES]
    with ThreadPoolExecutor(PAGES) as pool:
        texts = pool.map(read_page, hits)
    pages = [f"[{number}] {text}" for number, text in enumerate(texts, len(state["sources"]) + 1)]
    notes = ask("Take notes on what these pages say about the question. Cite them as [n].", state, question, *pages)
    return {"notes": [notes], "sources": [{"title": hit["title"], "url": hit["url"]} for hit in hits]}


def synthesizer(state: State):
    return {"synthesis": ask("Find the themes, conflicts and gaps in these notes. Keep the [n].", state, *state["notes"])}


def writer(state: State):
    text = ask("Write a report of 1,200 words in Markdown. Cite as [n].", state, state["synthesis"], *state["notes"])
    cited = [f"{n}. [{s['title']}]({s['url']})" for n, s in enumerate(state["sources"], 1) if f"[{n}]" in text]
    return {"report": "\n".join([text, "", "## Sources", "", *cited])}


def next_step(state: State) -> str:
    return "researcher" if len(state["notes"]) < len(state["questions"]) else "synthesizer"


builder = StateGraph(State)
for step in (planner, researcher, synthesizer, writer):
    builder.add_node(step)
builder.add_edge(START, "planner")
builder.add_edge("planner", "researcher")
builder.add_conditional_edges("researcher", next_step)
builder.add_edge("synthesizer", "writer")
builder.add_edge("writer", END)
