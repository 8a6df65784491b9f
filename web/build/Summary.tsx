import { Link } from "wouter";
import { isLive, useRun } from "../run/context.ts";
import { Exports } from "../run/files.tsx";
import { NextRun } from "../run/Reply.tsx";
import { Warnings } from "../run/RunHeader.tsx";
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
        {run.view.has_conductor && (
          <NextRun
            label="Build on this"
            hint="The next change starts from this branch"
            button="Start the build"
            request={(idea) => ({ idea, from: run.id })}
          />
        )}
      </div>
      <TeamsAndSpend story={story} />
    </div>
  );
}
