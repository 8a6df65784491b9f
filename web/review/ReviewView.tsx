import { useState } from "react";
import { useLocation } from "wouter";
import type { BuildDiff } from "../../src/api/routes/structure.ts";
import { headlineOf, type Review } from "../../src/build/review/result.ts";
import { plural } from "../../src/text.ts";
import { post, startRun } from "../api/client.ts";
import { FIXED, useAction, useApi } from "../api/hooks.ts";
import { Patch } from "../build/Changes.tsx";
import { Checklist, FindingCard } from "../build/Judgement.tsx";
import { useRun } from "../run/context.ts";
import { Exports } from "../run/files.tsx";
import { OpenQuestion } from "../run/OpenQuestion.tsx";
import { Warnings } from "../run/RunHeader.tsx";
import { Spend } from "../run/Spend.tsx";
import { Badge } from "../ui/Badge.tsx";
import { Form } from "../ui/forms.tsx";
import { Failure, Pending } from "../ui/states.tsx";
import { Bullets } from "../ui/text.tsx";

const LATEST_EVENTS = 8;

export function ReviewView() {
  const { run, events } = useRun();
  const progress = events.filter(({ type }) => ["tests", "check", "agent.started", "agent.finished"].includes(type));
  return (
    <div className="columns">
      <div className="stack roomy">
        <OpenQuestion />
        {run.review ? (
          <Result review={run.review} />
        ) : (
          <section className="sheet stack">
            <h2>There is no verdict yet</h2>
            <Bullets items={progress.slice(-LATEST_EVENTS).map(({ message }) => message)} />
          </section>
        )}
        <Warnings />
      </div>
      <div className="side stack roomy">
        <Spend />
        {run.review && <Exports formats={["md", "json"]} />}
        {run.review && !run.review.uncommitted && <PostButton />}
      </div>
    </div>
  );
}

function PostButton() {
  const { run } = useRun();
  const [url, setUrl] = useState(run.pull_request);
  const send = useAction(async () => setUrl((await post<{ url: string }>(`/runs/${run.id}/post`)).url));
  return (
    <div className="stack">
      {url ? (
        <a href={url} target="_blank" rel="noreferrer">
          Posted to the pull request
        </a>
      ) : (
        <button type="button" disabled={send.busy} onClick={() => send.run()}>
          Post to the pull request
        </button>
      )}
      <Failure error={send.error} />
    </div>
  );
}

function Result({ review }: { review: Review }) {
  const { run } = useRun();
  const { verdict, findings, checks, noticed, limits, base, commit } = review;
  const [, navigate] = useLocation();
  const [picked, setPicked] = useState(() => findings.filter(({ blocking }) => blocking).map(({ number }) => number));
  const toggle = (number: number) =>
    setPicked(picked.includes(number) ? picked.filter((other) => other !== number) : [...picked, number]);
  const mend = useAction(async () =>
    navigate(await startRun({ idea: "Mend the findings of a review", from: run.id, findings: picked })),
  );
  return (
    <Form className="sheet stack" onSubmit={mend.run}>
      <div className="spread">
        <div>
          <h2>{headlineOf(review)}</h2>
          <p className="facts">
            {commit.slice(0, 7)} against {base.slice(0, 7)}
          </p>
        </div>
        <Badge state={verdict} />
      </div>
      {findings.map((finding) => (
        <FindingCard key={finding.number} finding={finding}>
          <label className="check">
            <input type="checkbox" checked={picked.includes(finding.number)} onChange={() => toggle(finding.number)} />
            Mend finding {finding.number}
          </label>
        </FindingCard>
      ))}
      {findings.length > 0 && (
        <div className="row">
          <button type="submit" className="primary" disabled={mend.busy || picked.length === 0}>
            Start a build to mend {plural(picked.length, "finding")}
          </button>
        </div>
      )}
      <Failure error={mend.error} />
      <Checklist checks={checks} />
      {noticed.length > 0 && <Bullets items={noticed.map((title) => `Outside this change: ${title}`)} />}
      {limits.length > 0 && <Bullets items={limits} />}
    </Form>
  );
}

export function ReviewedChange() {
  const { run } = useRun();
  const { data: diff, error } = useApi<BuildDiff>(`/runs/${run.id}/diff`, FIXED);
  return <div className="changes">{diff ? <Patch diff={diff} /> : <Pending error={error} />}</div>;
}
