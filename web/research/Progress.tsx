import { useMemo } from "react";
import { Link } from "wouter";
import { originOf } from "../../src/report/citations.ts";
import { plural } from "../../src/text.ts";
import { type DataOf, dataOf } from "../api/events.ts";
import { Evidence } from "../report/Evidence.tsx";
import { useReading } from "../report/reading.ts";
import { SectionView } from "../report/SectionView.tsx";
import { useRun } from "../run/context.ts";
import { OpenQuestion } from "../run/OpenQuestion.tsx";
import { Warnings } from "../run/RunHeader.tsx";
import { Spend } from "../run/Spend.tsx";
import { Badge } from "../ui/Badge.tsx";
import { Empty } from "../ui/states.tsx";
import { Bullets, each, Outside, Words } from "../ui/text.tsx";
import { Activity } from "./Activity.tsx";
import { checkedSections } from "./checked-sections.ts";
import { Graph } from "./Graph.tsx";

/** With files and the web, two researchers take each question. The better outcome is the question's. */
const OUTCOMES = ["answered", "partly", "ranked", "nothing"] as const;

export function Progress() {
  const { run, events } = useRun();
  const rounds = [{ round: 1, questions: run.research_plan ?? [] }, ...dataOf(events, "round")];
  const sources = dataOf(events, "source");
  const findings = dataOf(events, "finding");
  const missed = dataOf(events, "missed");
  const outline = dataOf(events, "outline").at(-1);
  const calls = dataOf(events, "agent.tool");
  const checked = useMemo(() => checkedSections(events), [events]);
  const reading = useReading(checked);
  const isWriting = run.status !== "complete" && checked.sections.length > 0;
  const outcomeOf = (question: string) =>
    OUTCOMES.find((outcome) => findings.some((it) => it.question === question && it.outcome === outcome)) ??
    (run.status === "running" ? "searching" : "open");

  return (
    <div className="columns">
      <div className="stack roomy">
        <OpenQuestion />
        {run.final_report && (
          <p className="notice good">
            {run.status === "complete" ? "The report is ready." : "The earlier report is kept."}{" "}
            <Link href={`/runs/${run.id}/report`}>Read it</Link>
          </p>
        )}
        {isWriting && (
          <article className="report" aria-labelledby="checked" dir="auto">
            <h2 className="label" id="checked">
              Checked so far
            </h2>
            {checked.title && (
              <p className="title">
                <Words text={checked.title} />
              </p>
            )}
            {each(checked.sections, (section) => (
              <SectionView section={section} reading={reading} />
            ))}
          </article>
        )}
        {!run.research_plan && !run.question && (
          <Empty title="No questions yet">The planner first turns your topic into questions. They appear here.</Empty>
        )}
        {rounds
          .filter(({ questions }) => questions.length > 0)
          .map(({ round, questions }) => (
            <section key={round}>
              <h2 className="label">{round === 1 ? "Questions" : `Round ${round}`}</h2>
              <ol className="inquiries">
                {[...new Set(questions)].map((question) => (
                  <li key={question}>
                    <div className="spread">
                      <h3 dir="auto">{question}</h3>
                      <Badge state={outcomeOf(question)} />
                    </div>
                    <Activity
                      calls={calls.filter((call) => call.question === question)}
                      working={outcomeOf(question) === "searching"}
                    />
                    <Sources sources={sources.filter((source) => source.question === question)} />
                  </li>
                ))}
              </ol>
            </section>
          ))}
        {outline && (
          <section className="outline">
            <h2 className="label">Outline</h2>
            <Bullets ordered items={outline.headings} />
          </section>
        )}
        {missed.length > 0 && (
          <details className="notice">
            <summary>{plural(missed.length, "page")} could not be opened</summary>
            <Bullets items={missed.map(({ url, reason }) => `${url}: ${reason}`)} />
          </details>
        )}
        <Warnings />
      </div>
      <div className="side stack roomy">
        {isWriting && reading.open && <Evidence claim={reading.open} reading={reading} />}
        <section>
          <h2 className="label">The workflow</h2>
          <Graph />
        </section>
        <Spend />
      </div>
    </div>
  );
}

function Sources({ sources }: { sources: DataOf<"source">[] }) {
  const distinct = new Map(sources.map((source) => [source.id, source]));
  if (distinct.size === 0) return null;
  return (
    <ul className="found">
      {[...distinct.values()].map(({ id, title, url, path, reason }) => (
        <li key={id}>
          <Outside url={url}>{title}</Outside>{" "}
          <span className="facts" title={reason}>
            {originOf({ url, path })}
          </span>
        </li>
      ))}
    </ul>
  );
}
