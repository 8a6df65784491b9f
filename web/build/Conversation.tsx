import { useEffect, useMemo } from "react";
import { Link } from "wouter";
import { plural } from "../../src/text.ts";
import { isLive, useRun, useRunDraft } from "../run/context.ts";
import { OpenQuestion } from "../run/OpenQuestion.tsx";
import { Reply } from "../run/Reply.tsx";
import { Spend } from "../run/Spend.tsx";
import { Badge } from "../ui/Badge.tsx";
import { titled } from "../ui/format.ts";
import { questionTitle } from "../ui/questions.ts";
import { Bullets, Markdown, Words } from "../ui/text.tsx";
import { documentName, idOf, type ListedDocument, madeFrom } from "./names.ts";
import { type StoryEntry, type StoryTurn, storyOf, turnsIn, workingIn } from "./story.ts";
import { TeamMap } from "./TeamMap.tsx";
import { VerdictBadge } from "./verdicts.tsx";

const MESSAGE_BOX = "Tell the conductor";

export function useStory(): StoryEntry[] {
  const { run, events } = useRun();
  const solo = run.view.has_conductor ? undefined : run.turns?.[0];
  return useMemo(() => storyOf(events, solo && { ...solo, rework: false }), [events, solo]);
}

export function Conversation() {
  const { run, steer } = useRun();
  const story = useStory();
  // A box that is being typed in stays, whatever the run does meanwhile.
  const [typed] = useRunDraft(MESSAGE_BOX);
  // Three directions need the page's whole width.
  const wide = run.question?.kind === "design";

  const shownQuestion = run.question?.id;
  useEffect(() => {
    const card = document.getElementById("question");
    if (shownQuestion && card === document.activeElement) card?.scrollIntoView({ block: "nearest" });
  }, [shownQuestion]);

  return (
    <div className="stack roomy">
      {wide && <OpenQuestion />}
      <div className="columns">
        <div className="stack roomy">
          <section>
            <h2 className="unseen">Conversation</h2>
            <ol className="story">
              <li className="you">
                <span className="speaker">You</span>
                <p dir="auto">
                  <Words text={run.topic} />
                </p>
              </li>
              {story.map((entry) => (
                <li key={entry.number} className={entry.type}>
                  <Said entry={entry} />
                </li>
              ))}
            </ol>
          </section>
          {!wide && <OpenQuestion />}
          {run.view.has_conductor && ((isLive(run) && !run.question) || typed) && (
            <Reply
              label={MESSAGE_BOX}
              hint="A change, a hint or a question. It is read before any agent’s next turn"
              button="Send"
              send={(text) => steer("messages", { text })}
            />
          )}
          {run.final_report && !isLive(run) && (
            <Link className="paper" href={`/runs/${run.id}/summary`}>
              <strong>Read the summary</strong>
            </Link>
          )}
        </div>
        <TeamsAndSpend story={story} />
      </div>
    </div>
  );
}

export function TeamsAndSpend({ story }: { story: StoryEntry[] }) {
  return (
    <div className="side stack roomy">
      <section>
        <h2 className="label">The teams</h2>
        <TeamMap turns={turnsIn(story)} />
        <p className="facts legend">Each note is a specialist, filled in once it has worked.</p>
      </section>
      <Spend />
    </div>
  );
}

function Said({ entry }: { entry: StoryEntry }) {
  if (entry.type === "turn") return <TurnEntry turn={entry} />;
  if (entry.type === "document") return <Delivery document={entry.document} />;
  if (entry.type === "aside") return <Words text={entry.text} />;
  return (
    <>
      <span className="speaker">
        {titled(entry.type === "you" ? "you" : "conductor")}
        {entry.type === "you" && entry.isUnread && <span className="muted"> · not read yet</span>}
      </span>
      {entry.type === "asked" ? (
        <details>
          <summary>{questionTitle(entry.question)}</summary>
          <Markdown text={entry.question.text} />
        </details>
      ) : (
        <p dir="auto">
          <Words text={entry.text} />
        </p>
      )}
    </>
  );
}

function TurnEntry({ turn }: { turn: StoryTurn }) {
  const { run } = useRun();
  const { notes } = turn;
  const working = run.status === "running" && !turn.finished;
  return (
    <>
      <span className="speaker">
        Conductor to {titled(turn.team)} {turn.round > 0 && <span className="bad">· rework, round {turn.round}</span>}
      </span>
      <p dir="auto">
        <Words text={turn.reason} />
      </p>
      {notes.length > 0 && (
        <details className="facts">
          <summary>{plural(notes.length, "note")} from the team</summary>
          <Bullets items={notes} />
        </details>
      )}
      {working && (
        <p className="now facts">
          <Badge state="running" /> {workingIn(turn).map(titled).join(", ")}
          <code>{turn.lastAction}</code>
        </p>
      )}
    </>
  );
}

function Delivery({ document }: { document: ListedDocument }) {
  return (
    <Link className="paper" href={`/runs/${useRun().run.id}/documents?show=${idOf(document)}`}>
      <strong>{documentName(document)}</strong>
      <span className="facts">
        by {titled(document.team)} {madeFrom(document)}
      </span>
      <VerdictBadge listing={document} />
    </Link>
  );
}
