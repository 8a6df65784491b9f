import type { ReactNode } from "react";
import * as layout from "../../src/report/layout.ts";
import { raised } from "../../src/report/references.ts";
import type { ReportBlock, Section, Sentence } from "../../src/report/types.ts";
import { each, Table, Words } from "../ui/text.tsx";
import { asSentence, type DisagreementSide, type ReportReading } from "./reading.ts";

interface SectionProps {
  id?: string;
  section: Section;
  reading: ReportReading;
  /** Stands between the heading and the text. */
  children?: ReactNode;
}

export function SectionView({ id, section, reading, children }: SectionProps) {
  const Heading = section.sub ? "h4" : "h3";
  return (
    <section id={id} className={section.heading ? undefined : "opening"}>
      {section.heading && (
        <Heading>
          <Words text={section.heading} />
        </Heading>
      )}
      {children}
      {each(section.blocks, (block) => renderBlock(block, reading))}
      {each(layout.signNotes(section, reading.report.sections, reading.labels), ({ sign, meaning }) => (
        <p className="facts">{`${sign} ${meaning}`}</p>
      ))}
    </section>
  );
}

function renderBlock(block: ReportBlock, reading: ReportReading): ReactNode {
  if (block.type === "table") {
    const plain = (cell: string) => <Words text={cell} />;
    const cite = (cell: layout.Cited) => <Statement of={cell} reading={reading} />;
    const rows = block.sentences.map((row) =>
      layout.renderRow(row, plain, cite).map((cell) => each(cell, (piece) => piece)),
    );
    return <Table header={block.header.map(plain)} rows={rows} />;
  }
  if (block.type === "list") {
    const items = each(layout.itemsOf(block.sentences), (item) => <li>{flow(item, reading)}</li>);
    return block.ordered ? (
      <ol start={block.start}>{items}</ol>
    ) : (
      <ul className={block.nested ? "nested" : undefined}>{items}</ul>
    );
  }
  if (block.type === "paragraph") return flow(block.sentences, reading);
  return (
    <blockquote>
      {each(block.sentences, (line) => (
        <div>
          <Statement of={line} reading={reading} />
        </div>
      ))}
    </blockquote>
  );
}

function flow(sentences: Sentence[], reading: ReportReading): ReactNode {
  return each(layout.stretchesOf(sentences), (stretch) => {
    if (stretch[0]?.code) return <Statement of={stretch[0]} reading={reading} />;
    const prose = each(stretch, (sentence) => (
      <>
        <Statement of={sentence} reading={reading} />
        {layout.spaceAfter(sentence.text)}
      </>
    ));
    return <p>{prose}</p>;
  });
}

/** A statement or a cell, with its citation, working and signs. */
export function Statement({ of: item, reading }: { of: layout.Cited | DisagreementSide; reading: ReportReading }) {
  const { labels, open, show } = reading;
  const sentence = asSentence(item);
  const row = "row" in item ? item.row : undefined;
  const claim = reading.claims.get(row ?? item);
  const { words, stop } = layout.splitAtStop(sentence.text, reading.report);
  const markers = reading
    .citationsOf(sentence)
    .map(({ number, letters, places }) => [number + raised(letters), ...places.map(({ name }) => name)].join(" · "))
    .join(", ");
  const doubt = layout.doubtOf(sentence, labels);
  const failed = sentence.verdict === "unsupported" ? " failed" : "";
  const marks = (
    <>
      {sentence.formula && <span className="working"> ({layout.workingOf(sentence)})</span>}
      <span className="markers">
        {!sentence.code && stop}
        {claim && (markers || doubt || !row) && (
          <button
            type="button"
            data-claim={claim.number}
            aria-label={markers ? `Evidence from source ${markers}` : "Why it is not supported"}
            aria-expanded={claim === open}
            onClick={() => show(claim.number)}
          >
            {markers || "?"}
          </button>
        )}
        <span className="sign" title={sentence.basis === "reasoned" ? labels.reasoned : undefined}>
          {layout.signsOf(sentence)}
        </span>
      </span>
      {doubt && <span className="doubt"> {doubt}</span>}
    </>
  );
  if (sentence.code) {
    return (
      <div className={`listing${failed}`}>
        <pre dir="ltr">{sentence.text}</pre>
        <div>{marks}</div>
      </div>
    );
  }
  return (
    <span className={claim && (claim === open ? "claim open" : "claim") + failed}>
      <Words text={words} />
      {marks}
    </span>
  );
}
