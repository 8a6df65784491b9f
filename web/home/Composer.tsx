import { type DragEvent, useState } from "react";
import { useLocation } from "wouter";
import type { Offer } from "../../src/api/routes/offer.ts";
import type { Budget } from "../../src/engine/types.ts";
import { startRun } from "../api/client.ts";
import { useAction } from "../api/hooks.ts";
import { BudgetFields } from "../ui/BudgetFields.tsx";
import { dollars, duration } from "../ui/format.ts";
import { Choice, Form, TextBox } from "../ui/forms.tsx";
import { useDraft, useParam } from "../ui/hooks.ts";
import { Failure } from "../ui/states.tsx";
import { BuildOptions, RangeField, RepositoryPicker } from "./BuildOptions.tsx";
import { buildObstacle, ModelNotice } from "./notices.tsx";
import { DepthAndFiles, ResearchOptions, Uploads } from "./ResearchOptions.tsx";
import { type Choices, firstChoices, researchRequest, sourcesOf, withFiles } from "./request.ts";

const JOBS = [
  ["research", "Research"],
  ["build", "Build"],
  ["review", "Review"],
] as const;

const WORDS = {
  research: {
    heading: "What do you want to find out?",
    promise: "You get a report in which each claim is checked against the text that it cites.",
    label: "Topic",
    example: "How much does tidal power cost, and is that changing?",
    button: "Start research",
  },
  build: {
    heading: "What do you want to build?",
    promise: "Teams design, write and check it, and leave one tested branch. Your checkout stays as it is.",
    label: "Idea",
    example: "Let people export their notes as CSV",
    button: "Start the build",
  },
  review: {
    heading: "Which branch should be checked?",
    promise: "A finding blocks only with a test or steps that Conductor has run. Your checkout stays as it is.",
    label: "What the change should do",
    example: "What the change should do. Leave it empty to go by the commit messages",
    button: "Start the review",
  },
};

export function Composer({ offer }: { offer: Offer }) {
  const [, navigate] = useLocation();
  const [jobParam, setJob] = useParam("job");
  const job = jobParam === "build" || jobParam === "review" ? jobParam : "research";
  const [text, setText] = useDraft("home");
  const [choices, setChoices] = useState(() => firstChoices(offer));
  const [budget, setBudget] = useState<Partial<Budget>>({});
  const [dropping, setDropping] = useState(false);

  const options = { offer, choices, change: (part: Partial<Choices>) => setChoices({ ...choices, ...part }) };
  const defaults = offer.budgets[job === "research" ? choices.depth : "build"];
  const caps = { ...defaults, ...budget };
  const obstacle = job !== "research" && buildObstacle(offer);
  const words = WORDS[job];

  const start = useAction(async () => {
    const { repo, yes, range } = choices;
    const work = job === "build" ? { idea: text } : { review: range.trim() || true, brief: text.trim() || undefined };
    const request = job === "research" ? await researchRequest(text, choices, offer) : { ...work, repo, yes };
    const page = await startRun({ ...request, budget });
    setText("");
    navigate(page);
  });

  function onDrag(event: DragEvent): void {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    setDropping(event.type === "dragover");
    if (event.type !== "drop") return;
    setJob("");
    options.change(withFiles(choices, event.dataTransfer.files));
  }

  return (
    <Form className="composer stack" onSubmit={start.run} onDragOver={onDrag} onDragLeave={onDrag} onDrop={onDrag}>
      <Choice label="Job" value={job} options={JOBS} onChange={(next) => setJob(next === "research" ? "" : next)} />
      <div>
        <h1>{words.heading}</h1>
        <p className="muted">{words.promise}</p>
      </div>
      {obstacle || <ModelNotice offer={offer} />}
      <div className={dropping ? "box dropping" : "box"}>
        <TextBox
          required={job !== "review"}
          aria-label={words.label}
          placeholder={words.example}
          value={text}
          onChange={setText}
        />
        {job === "research" && <Uploads {...options} />}
        <div className="row">
          {job === "research" ? <DepthAndFiles {...options} /> : <RepositoryPicker {...options} />}
          {job === "review" && <RangeField {...options} />}
          <button type="submit" className="primary" disabled={start.busy || Boolean(obstacle)}>
            {words.button}
          </button>
        </div>
      </div>
      <Failure error={start.error} />
      <details className="options">
        <summary>
          <strong>{job === "research" ? "Sources and budget" : "Options and budget"}</strong>{" "}
          {job === "research" && `${sourcesOf(choices, offer)} · `}
          up to {dollars(caps.cost_usd)} and {duration(caps.seconds)}
          {offer.model && ` · ${offer.model}`}
        </summary>
        <div className="stack">
          {job === "research" ? <ResearchOptions {...options} /> : <BuildOptions {...options} job={job} />}
          <BudgetFields defaults={defaults} value={budget} onChange={setBudget} />
        </div>
      </details>
    </Form>
  );
}
