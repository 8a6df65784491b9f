import { type ReactNode, useMemo } from "react";
import { citedSources, markerFinder } from "../../src/report/citations.ts";
import {
  hasSingleSource,
  renderRow,
  SINGLE_SOURCE_SIGN,
  showsGaps,
  spaceAfter,
  splitAtStop,
} from "../../src/report/layout.ts";
import { methodNotes } from "../../src/report/notes.ts";
import type { Block, Report, Sentence } from "../../src/report/types.ts";
import { plural } from "../../src/text.ts";
import { Bullets, each, Table, Words } from "../ui/text.tsx";
import type { Claim, numberClaims } from "./claims.ts";
import { Reference } from "./Evidence.tsx";

interface ArticleProps {
  report: Report;
  claims: ReturnType<typeof numberClaims>;
  open?: Claim;
  show(number: number): void;
}

type Cite = (sentence: Sentence, text?: string) => ReactNode;

export function Article({ report, claims, open, show }: ArticleProps) {
  const { labels, sections } = report;
  const markersOf = useMemo(() => markerFinder(report), [report]);

  function withMarkers(claim: Claim | undefined, text: string): ReactNode {
    if (!claim) return <Words text={text} />;
    const { words, stop } = splitAtStop(text, report);
    const markers = markersOf(claim).join(", ");
    return (
      <span className={claim === open ? "claim open" : "claim"}>
        <Words text={words} />
        <span className="markers">
          {stop}
          <button
            type="button"
            id={`claim-${claim.number}`}
            aria-label={`Evidence from source ${markers}`}
            aria-expanded={claim === open}
            onClick={() => show(claim.number)}
          >
            {markers}
          </button>
          {claim.singleSource && SINGLE_SOURCE_SIGN}
        </span>
        {claim.verdict === "unchecked" && <span className="doubt"> ({labels.unchecked})</span>}
      </span>
    );
  }
  const cite: Cite = (sentence, text = sentence.text) => withMarkers(claims.get(sentence), text);

  const sides = each(report.disagreements, ({ about, sides }) => (
    <div className="dispute">
      <h4>{about}</h4>
      <ul>
        {each(sides, (side) => (
          <li>{withMarkers(claims.get(side), side.position)}</li>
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
          <section id={isDispute ? "disagreements" : undefined} className={section.heading ? undefined : "opening"}>
            {section.heading && (
              <h3>
                <Words text={section.heading} />
              </h3>
            )}
            {isDispute && sides}
            {each(section.blocks, (block) => renderBlock(block, cite))}
            {hasSingleSource(section) && <p className="facts">{`${SINGLE_SOURCE_SIGN} ${labels.singleSource}`}</p>}
          </section>
        );
      })}
      <BackMatter report={report} />
    </article>
  );
}

function renderBlock(block: Block, cite: Cite): ReactNode {
  if (block.type === "table") {
    const rows = block.sentences.map((row) => renderRow<ReactNode>(row, (cell) => <Words text={cell} />, cite));
    return <Table header={block.header.map((cell) => <Words key={cell} text={cell} />)} rows={rows} />;
  }
  if (block.type === "list") {
    const items = each(block.sentences, (sentence) => <li>{cite(sentence)}</li>);
    return block.ordered ? <ol>{items}</ol> : <ul>{items}</ul>;
  }
  if (block.type === "quote") {
    return (
      <blockquote>
        {each(block.sentences, (line) => (
          <div>{cite(line)}</div>
        ))}
      </blockquote>
    );
  }
  const prose = each(block.sentences, (sentence) => (
    <>
      {cite(sentence)}
      {spaceAfter(sentence.text)}
    </>
  ));
  return <p>{prose}</p>;
}

function BackMatter({ report }: { report: Report }) {
  const { labels, gaps, removed } = report;
  return (
    <>
      {showsGaps(report) && (
        <section id="gaps" className={gaps.length > 0 ? "gaps" : undefined}>
          <h3>{labels.gaps}</h3>
          {gaps.length > 0 ? <Bullets items={gaps} /> : <p>{labels.noGaps}</p>}
        </section>
      )}
      <section id="sources" className="back-matter">
        <h3>{labels.sources}</h3>
        <ol>
          {citedSources(report).map((source) => (
            <li key={source.id}>
              <Reference source={source} labels={labels} />
            </li>
          ))}
        </ol>
      </section>
      <section id="method" className="back-matter muted">
        <h3>{labels.method}</h3>
        <Bullets items={methodNotes(report)} />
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
