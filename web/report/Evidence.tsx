import { useEffect, useRef } from "react";
import { sourceFinder } from "../../src/report/citations.ts";
import { highlight } from "../../src/report/highlight.ts";
import { workingOf } from "../../src/report/layout.ts";
import { type Reference, referenceTo } from "../../src/report/references.ts";
import { Badge } from "../ui/Badge.tsx";
import { each, Outside, Words } from "../ui/text.tsx";
import { CitedPage } from "./CitedPage.tsx";
import type { NumberedClaim, ReportReading } from "./reading.ts";

const MEANINGS = {
  supported: "The highlighted words bear it out.",
  unchecked: "The verifier has not confirmed it. Judge it from the passage.",
  unsupported: "The passage does not bear it out.",
};

const SUPPORTED_BY_BASIS = {
  source: MEANINGS.supported,
  computed: "It was worked out again from the highlighted figures.",
  reasoned: "This is reasoning. It was judged to follow from the cited facts, and no source says it.",
};

/** The passages behind one claim, beside the text so that the two can be compared. */
export function Evidence({
  claim,
  reading,
  withPages,
}: {
  claim: NumberedClaim;
  reading: ReportReading;
  withPages?: boolean;
}) {
  const { report, labels, show } = reading;
  const total = reading.claims.size;
  const panel = useRef<HTMLElement>(null);
  const { number, verdict = "unchecked", basis = "source" } = claim;
  const sourceOf = sourceFinder(report);

  useEffect(() => {
    document.querySelector<HTMLElement>(`[data-claim="${number}"]`)?.scrollIntoView({ block: "nearest" });
    const element = panel.current;
    if (!element) return;
    element.focus({ preventScroll: true });
    // A long passage opens at the words that matter.
    const mark = element.querySelector("mark")?.offsetTop ?? 0;
    element.scrollTop = mark > element.clientHeight * 0.75 ? mark - element.clientHeight / 2 : 0;
  }, [number]);

  function close(): void {
    document.querySelector<HTMLElement>(`[data-claim="${number}"]`)?.focus();
    show();
  }

  return (
    <section
      ref={panel}
      className="evidence"
      aria-label="Evidence"
      tabIndex={-1}
      // In an enlarged page, the key closes only that.
      onKeyDown={({ key }) => key === "Escape" && !panel.current?.querySelector("dialog") && close()}
    >
      <div className="row bar">
        <Badge state={verdict} />
        <span className="facts">
          {number} of {total}
        </span>
        <button
          type="button"
          className="quiet"
          aria-label="Previous claim"
          disabled={number === 1}
          onClick={() => show(number - 1)}
        >
          ↑
        </button>
        <button
          type="button"
          className="quiet"
          aria-label="Next claim"
          disabled={number === total}
          onClick={() => show(number + 1)}
        >
          ↓
        </button>
        <button type="button" className="quiet" onClick={close}>
          Close
        </button>
      </div>
      {claim.code ? (
        <pre className="said">{claim.text}</pre>
      ) : (
        <p className="said" dir="auto" lang={report.language}>
          <Words text={claim.text} />
        </p>
      )}
      {claim.formula && <p className="working">{workingOf(claim)}</p>}
      <p className="facts">
        {claim.reason ?? (verdict === "supported" ? SUPPORTED_BY_BASIS[basis] : MEANINGS[verdict])}
      </p>
      {claim.passageIds.map((id) => {
        const source = sourceOf(id);
        const passage = report.passages.find((candidate) => candidate.id === id);
        const quotes = claim.evidence.filter(({ passageId }) => passageId === id).map(({ quote }) => quote);
        if (!source || !passage) return null;
        const pieces = highlight(passage.text, quotes);
        return (
          <figure key={id}>
            <figcaption>
              <span className="number">{source.number}</span>
              <SourceLine reference={referenceTo(source, [passage], labels)} />
            </figcaption>
            {passage.ocr && <p className="doubt">{labels.ocr}</p>}
            {withPages && passage.page && <CitedPage passage={passage} pieces={pieces} title={source.title} />}
            <blockquote dir="auto">
              {each(pieces, ({ text, quoted }) => (quoted ? <mark>{text}</mark> : text))}
            </blockquote>
          </figure>
        );
      })}
    </section>
  );
}

export function SourceLine({ reference: { source, link, details, places } }: { reference: Reference }) {
  return (
    <span>
      <Outside url={link}>{source.title}</Outside>{" "}
      <span className={source.retracted ? "facts bad" : "facts"} title={source.reason}>
        {details.join(" · ")}
        {each(places, (place, index) => (
          <>
            {(index > 0 || details.length > 0) && " · "}
            {place.letter && <sup>{place.letter}</sup>}
            <Outside url={place.link}>{place.name}</Outside>
          </>
        ))}
      </span>
    </span>
  );
}
