import { Link } from "wouter";
import { citedSources, countVerdicts } from "../../src/report/citations.ts";
import { gapsToList } from "../../src/report/layout.ts";
import { REPORT_ATTACHMENT, type Report } from "../../src/report/types.ts";
import { filePath } from "../api/client.ts";
import { FIXED, useApi } from "../api/hooks.ts";
import { useRun } from "../run/context.ts";
import { Exports } from "../run/files.tsx";
import { Warnings } from "../run/RunHeader.tsx";
import { Empty, Pending } from "../ui/states.tsx";
import { Words } from "../ui/text.tsx";
import { Article } from "./Article.tsx";
import { Evidence } from "./Evidence.tsx";
import { FollowUp } from "./FollowUp.tsx";
import { type ReportReading, useReading } from "./reading.ts";

export function useReport() {
  const { run } = useRun();
  // A larger budget writes the report again, so the time is part of what is asked for.
  const path = `${filePath(run.id, REPORT_ATTACHMENT)}?completed=${run.completed_at}`;
  return useApi<Report>(run.final_report ? path : null, FIXED);
}

export function ReportView() {
  const { run } = useRun();
  const { data: report, error } = useReport();
  if (!run.final_report) {
    return (
      <Empty title="There is no report yet">
        <Link href={`/runs/${run.id}/progress`}>See how far the research has come</Link>
      </Empty>
    );
  }
  return report ? <Reader report={report} /> : <Pending error={error} />;
}

export function Reader({ report }: { report: Report }) {
  const { run } = useRun();
  const reading = useReading(report, report.disagreements);
  return (
    <div className="columns reader">
      <div className="stack roomy">
        {run.status !== "complete" && (
          <p className="notice">
            This report was written before the run was resumed. It stays until a new one is ready.
          </p>
        )}
        <Article report={report} reading={reading} />
        <Warnings />
        {run.inputs && <FollowUp inputs={run.inputs} />}
      </div>
      <div className="side">
        {reading.open && <Evidence claim={reading.open} reading={reading} withPages />}
        <div className="stack roomy glance">
          <Glance report={report} />
          <Failures reading={reading} />
          <Exports formats={["pdf", "docx", "html", "md", "json"]} />
        </div>
      </div>
    </div>
  );
}

/** Only a report that was checked by `conductor verify` keeps its failed claims. */
function Failures({ reading: { claims, show } }: { reading: ReportReading }) {
  const failed = [...claims.values()].filter(({ verdict }) => verdict === "unsupported");
  if (failed.length === 0) return null;
  return (
    <nav aria-labelledby="failures">
      <h2 className="label" id="failures">
        Unsupported
      </h2>
      <ul className="failures">
        {failed.map(({ number, text }) => (
          <li key={number}>
            <button type="button" dir="auto" onClick={() => show(number)}>
              <Words text={text} />
            </button>
          </li>
        ))}
      </ul>
    </nav>
  );
}

function Glance({ report }: { report: Report }) {
  const lines = [
    {
      name: "Claims supported",
      count: report.extracts ? 0 : countVerdicts(report, "supported"),
      at: "method",
      tone: "good",
    },
    { name: "Claims unsupported", count: countVerdicts(report, "unsupported"), at: "failures", tone: "bad" },
    { name: "Claims unchecked", count: countVerdicts(report, "unchecked"), at: "method", tone: "warn" },
    { name: "Claims removed", count: report.removed.length, at: "method" },
    { name: "Disagreements", count: report.disagreements.length, at: "disagreements", tone: "warn" },
    { name: "Gaps", count: gapsToList(report).length, at: "gaps", tone: "warn" },
    { name: "Sources cited", count: citedSources(report).length, at: "sources" },
  ];
  return (
    <nav aria-labelledby="glance">
      <h2 className="label" id="glance">
        At a glance
      </h2>
      <ul className="tally">
        {lines
          .filter((line) => line.count > 0)
          .map(({ name, count, at, tone }) => (
            <li key={name}>
              <a href={`#${at}`}>
                {name} <strong className={tone}>{count}</strong>
              </a>
            </li>
          ))}
      </ul>
      <p className="facts">Select a citation’s number to read the source’s own words.</p>
    </nav>
  );
}
