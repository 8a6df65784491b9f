import { useState } from "react";
import { Link } from "wouter";
import type { Budget } from "../../src/engine/types.ts";
import { isLive, useRun } from "../run/context.ts";
import { Exports } from "../run/files.tsx";
import { NextRun } from "../run/Reply.tsx";
import { Warnings } from "../run/RunHeader.tsx";
import { BudgetFields } from "../ui/BudgetFields.tsx";
import { dollars, duration } from "../ui/format.ts";
import { Empty } from "../ui/states.tsx";
import { Markdown } from "../ui/text.tsx";
import { TeamsAndSpend, useStory } from "./Conversation.tsx";
import { PullRequest } from "./PullRequest.tsx";

export function Summary() {
  const { run } = useRun();
  const story = useStory();
  if (!run.final_report || isLive(run)) {
    return (
      <Empty title="There is no summary yet">
        It is written when the build ends. <Link href={`/runs/${run.id}/conversation`}>Follow the conversation</Link>
      </Empty>
    );
  }
  return (
    <div className="columns">
      <div className="stack roomy">
        <article className="sheet">
          <Markdown text={run.final_report} level={2} />
        </article>
        <Warnings />
        <Exports formats={["md", "json"]} />
        {run.view.has_conductor && <PullRequest />}
        {run.view.has_conductor && <NextBuild />}
      </div>
      <TeamsAndSpend story={story} />
    </div>
  );
}

/** Its caps are this build's until they are changed. */
function NextBuild() {
  const { run } = useRun();
  const [budget, setBudget] = useState<Partial<Budget>>({});
  const caps = { ...run.budget, ...budget };
  return (
    <section className="stack follow-up" aria-label="Next build">
      <NextRun
        label="Build on this"
        hint="The next change starts from this work"
        button="Start the build"
        request={(idea) => ({ idea, from: run.id, budget })}
      />
      <details className="options">
        <summary>
          <strong>Budget</strong> up to {dollars(caps.cost_usd)} and {duration(caps.seconds)}
        </summary>
        <BudgetFields defaults={run.budget} value={budget} onChange={setBudget} />
      </details>
    </section>
  );
}
