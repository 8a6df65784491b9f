import { gapsToList } from "../../src/report/layout.ts";
import { methodNotes } from "../../src/report/notes.ts";
import { referencesOf } from "../../src/report/references.ts";
import type { Report } from "../../src/report/types.ts";
import { plural } from "../../src/text.ts";
import { Bullets, each, Words } from "../ui/text.tsx";
import { SourceLine } from "./Evidence.tsx";
import type { ReportReading } from "./reading.ts";
import { SectionView, Statement } from "./SectionView.tsx";

export function Article({ report, reading }: { report: Report; reading: ReportReading }) {
  const { labels, sections } = report;
  const sides = each(report.disagreements, ({ about, sides }) => (
    <div className="dispute">
      <h4>{about}</h4>
      <ul>
        {each(sides, (side) => (
          <li>
            <Statement of={side} reading={reading} />
          </li>
        ))}
      </ul>
    </div>
  ));
  const disputed = sections.find(({ heading }) => heading === labels.disagreements);
  const added = !disputed && report.disagreements.length > 0 ? [{ heading: labels.disagreements, blocks: [] }] : [];

  return (
    <article className="report" lang={report.language} dir="auto">
      <h2 className={report.title === report.topic ? "unseen" : "title"}>
        <Words text={report.title} />
      </h2>
      {each(report.notices, (notice) => (
        <p className="notice warn">
          <Words text={notice} />
        </p>
      ))}
      {each([...sections, ...added], (section) => {
        const isDispute = section.heading === labels.disagreements;
        return (
          <SectionView id={isDispute ? "disagreements" : undefined} section={section} reading={reading}>
            {isDispute && sides}
          </SectionView>
        );
      })}
      <BackMatter report={report} />
    </article>
  );
}

function BackMatter({ report }: { report: Report }) {
  const { labels, removed } = report;
  const gaps = gapsToList(report);
  const { summary, unread } = methodNotes(report);
  return (
    <>
      {gaps.length > 0 && (
        <section id="gaps" className="gaps">
          <h3>{labels.gaps}</h3>
          <Bullets items={gaps} />
        </section>
      )}
      <section id="sources" className="back-matter">
        <h3>{labels.sources}</h3>
        <ol>
          {referencesOf(report).map((reference) => (
            <li key={reference.source.id}>
              <SourceLine reference={reference} />
            </li>
          ))}
        </ol>
      </section>
      <section id="method" className="back-matter muted">
        <h3>{labels.method}</h3>
        <p>{summary}</p>
        {unread.length > 0 && <Bullets items={unread} />}
        {removed.length > 0 && (
          <details>
            <summary lang="en">{plural(removed.length, "sentence")} removed, and why</summary>
            <ul>
              {each(removed, ({ text, reason }) => (
                <li>
                  <del>{text}</del> {reason}
                </li>
              ))}
            </ul>
          </details>
        )}
      </section>
    </>
  );
}
