// How each kind of document reads.

import type { Body, Brief, CheckSummary, Design, FeatureSummary } from "../../src/build/documents.ts";
import { filePath } from "../api/client.ts";
import { useFile } from "../api/hooks.ts";
import { useRun } from "../run/context.ts";
import { Mockup } from "../run/files.tsx";
import { Pending } from "../ui/states.tsx";
import { Bullets, Markdown, Words } from "../ui/text.tsx";
import { Judgement } from "./Judgement.tsx";
import type { ListedDocument } from "./names.ts";

export function BodyText({ listing, body }: { listing: ListedDocument; body: Body }) {
  if (listing.verdict) return <Judgement team={listing.team} summary={body as CheckSummary} />;
  if (listing.kind === "brief") return <BriefText brief={body as Brief} />;
  if (listing.kind === "feature") return <FeatureText feature={body as FeatureSummary} />;
  if (listing.kind === "design") return <DesignText design={body as Design} />;
  return <RenderedText listing={listing} />;
}

/** Any other kind, as its own team rendered it. */
function RenderedText({ listing }: { listing: ListedDocument }) {
  const path = filePath(useRun().run.id, listing.attachment.replace(/json$/, "md"));
  const { data: text, error } = useFile(path, (response) => response.text());
  return text === undefined ? <Pending error={error} /> : <Markdown text={text} />;
}

export function Listed({ title, items }: { title: string; items: string[] }) {
  if (items.length === 0) return null;
  return (
    <section className="listed">
      <h3 className="label">{title}</h3>
      <Bullets items={items} />
    </section>
  );
}

export function BriefText({ brief }: { brief: Brief }) {
  return (
    <div className="stack" dir="auto">
      <h3 className="heading">{brief.title}</h3>
      <Markdown text={brief.problem} />
      <section>
        <h3 className="label">Acceptance criteria</h3>
        <dl className="criteria">
          {brief.criteria.map(({ id, text }) => (
            <div key={id}>
              <dt>{id}</dt>
              <dd>
                <Words text={text} />
              </dd>
            </div>
          ))}
        </dl>
      </section>
      <Listed title="Scenarios" items={brief.scenarios} />
      <Listed title="Left out" items={brief.nonGoals} />
      <Listed title="Assumptions" items={brief.assumptions} />
      <Listed title="Questions for research" items={brief.openQuestions} />
    </div>
  );
}

function DesignText({ design }: { design: Design }) {
  return (
    <>
      <h3 className="heading">{design.direction}</h3>
      <Mockup name={design.mockup} title={design.direction} />
      <Markdown text={design.summary} />
      <Listed title="Open points" items={design.openPoints} />
    </>
  );
}

function FeatureText({ feature }: { feature: FeatureSummary }) {
  return (
    <>
      <Markdown text={feature.summary} />
      <section>
        <h3 className="label">How to try it</h3>
        <Markdown text={feature.howToTry} />
      </section>
      <Listed title="Decisions" items={feature.decisions} />
      <Listed title="Open points" items={feature.openPoints} />
      <Listed title="Changed files" items={feature.changedFiles} />
      <Listed title="New tests" items={feature.tests.added} />
    </>
  );
}
