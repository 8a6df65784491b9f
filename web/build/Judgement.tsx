import type { ReactNode } from "react";
import { blockingFirst, distinct } from "../../src/build/checks/ranking.ts";
import type { CheckSummary, Finding, TeamCheck } from "../../src/build/documents.ts";
import { placeOf } from "../../src/build/review/result.ts";
import { plural } from "../../src/text.ts";
import { dataOf } from "../api/events.ts";
import { useRun } from "../run/context.ts";
import { Screenshot } from "../run/files.tsx";
import { Badge } from "../ui/Badge.tsx";
import { titled } from "../ui/format.ts";
import { Bullets, each, Markdown, Words } from "../ui/text.tsx";
import { waivedIn } from "./verdicts.tsx";

/** What a team such as QA or Security says of one commit. */
export function Judgement({
  team,
  summary: { summary, checks, findings, commit },
}: {
  team: string;
  summary: CheckSummary;
}) {
  const { events } = useRun();
  const waived = waivedIn(events);
  const repeats = dataOf(events, "causes").findLast((it) => it.commit === commit)?.repeats ?? [];
  const isRepeat = ({ id, check }: Finding) => repeats.some((it) => it.id === id && it.check === check);
  const causes = distinct(findings).sort(blockingFirst);
  const elsewhere = causes.filter(isRepeat).length;
  return (
    <>
      <Markdown text={summary} />
      {each(
        causes.filter((finding) => !isRepeat(finding)),
        (finding) => (
          <FindingCard finding={finding} />
        ),
      )}
      {elsewhere > 0 && <p className="muted">It also met {plural(elsewhere, "fault")} shown under another team.</p>}
      <Checklist checks={checks} isWaived={(name) => waived.includes(`${team}/${name}`)} />
    </>
  );
}

export function Checklist({ checks, isWaived }: { checks: TeamCheck[]; isWaived?(name: string): boolean }) {
  return (
    <dl className="checklist">
      {each(checks, ({ name, status, detail }) => (
        <div>
          <dt>{titled(name)}</dt>
          <dd>
            <Badge state={status === "inconclusive" && isWaived?.(name) ? "waived" : status} />
          </dd>
          <dd className="muted">
            <Words text={detail} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function FindingCard({ finding, children }: { finding: Finding; children?: ReactNode }) {
  const {
    title,
    severity,
    check,
    blocking,
    unverified,
    steps,
    evidence,
    screenshots,
    test,
    alsoFoundBy = [],
  } = finding;
  return (
    <section className={blocking ? "finding stack blocking" : "finding stack"}>
      <p className="row facts">
        <Badge state={severity} />
        {[check, ...alsoFoundBy].map(titled).join(", ")} · {blocking ? "reproduced, and blocks" : "does not block"}
        {unverified && " · could not be replayed on this commit"}
      </p>
      <h3 dir="auto">
        <Words text={title} />
      </h3>
      {finding.file && (
        <p>
          <code>{placeOf(finding)}</code>
        </p>
      )}
      {steps.length > 0 && <Bullets ordered items={steps} />}
      {evidence && <pre>{evidence}</pre>}
      {test && (
        <details>
          <summary>
            The proof, to save as <code>{test.path}</code>
          </summary>
          <pre>{test.content}</pre>
        </details>
      )}
      {screenshots.length > 0 && (
        <div className="row">
          {screenshots.map((name) => (
            <Screenshot key={name} name={name} about={title} />
          ))}
        </div>
      )}
      {children}
    </section>
  );
}
