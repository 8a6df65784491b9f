import { Link } from "wouter";
import { plural } from "../../src/text.ts";
import { Badge } from "../ui/Badge.tsx";
import { ago, headline, titled } from "../ui/format.ts";
import { questionTitle } from "../ui/questions.ts";
import { Bullets, Words } from "../ui/text.tsx";
import { Controls } from "./Controls.tsx";
import { capReached } from "./caps.ts";
import { useRun } from "./context.ts";

const LONG_TOPIC = 110;

export function RunHeader() {
  const { run } = useRun();
  const title = headline(run.topic);
  return (
    <div className="run-header">
      <p className="row facts">
        <span role="status">
          <Badge state={run.status} />
        </span>
        <span>
          {titled(run.kind)} · {ago(run.created_at)}
          <span className="model"> · {run.model ?? "no model"}</span>
        </span>
        {run.follow_up && (
          <Link href={`/runs/${run.follow_up}`}>Follows up an earlier {run.inputs ? "report" : "run"}</Link>
        )}
      </p>
      <h1 dir="auto" title={run.topic} className={title.length > LONG_TOPIC ? "long" : undefined}>
        <Words text={title} />
      </h1>
      <Controls />
    </div>
  );
}

/** Whatever keeps the run from going on, and what to do about it. */
export function RunNotices({ lost, showsQuestion }: { lost: boolean; showsQuestion: boolean }) {
  const { run, offer } = useRun();
  return (
    <div className="run-notices stack">
      {lost && (
        <p className="notice warn" role="status">
          The server is not answering. The run’s work is kept, and this page carries on when the server is back.
        </p>
      )}
      {run.error_message && (
        <p className="notice bad">
          {run.error_message}{" "}
          {run.status === "failed" && !run.failed_by_verdict && (
            <strong>
              {run.view.has_conductor && run.final_report
                ? "Resume has another try."
                : "Resume carries on from the last finished step."}
            </strong>
          )}
        </p>
      )}
      {run.status === "cancelled" && (
        <p className="notice">This run was cancelled. Resume reuses every finished step.</p>
      )}
      {run.status === "pending" && !run.started_at && (
        <p className="notice late">
          The run is waiting for a free worker. If none is running, start one with <code>{offer.command} worker</code>.
        </p>
      )}
      {run.status === "complete" && run.stopped_by && (
        <p className="notice warn">
          The {capReached(run)?.name} cap cut this run short. Resume it with a larger budget for more.
        </p>
      )}
      {run.question && !showsQuestion && (
        <p className="notice warn">
          This run is waiting for you. <Link href={`/runs/${run.id}`}>{questionTitle(run.question)}</Link>
        </p>
      )}
    </div>
  );
}

export function Warnings() {
  const { warnings } = useRun().run;
  if (warnings.length === 0) return null;
  return (
    <details className="notice warn">
      <summary>{plural(warnings.length, "warning")}</summary>
      <Bullets items={warnings} />
    </details>
  );
}
