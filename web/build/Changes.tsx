import parseDiff from "parse-diff";
import { useMemo, useState } from "react";
import type { BuildDiff } from "../../src/api/routes/structure.ts";
import type { FeatureSummary } from "../../src/build/documents.ts";
import { plural } from "../../src/text.ts";
import { FIXED, useApi } from "../api/hooks.ts";
import { useRun } from "../run/context.ts";
import { Empty, Pending } from "../ui/states.tsx";
import { each } from "../ui/text.tsx";
import { Listed } from "./bodies.tsx";
import { useDocument } from "./Documents.tsx";
import { listingsIn } from "./names.ts";

/** Files start open until this many lines are on the page. */
const OPEN_LINES = 1500;

export function Changes() {
  const { run, events } = useRun();
  const listing = listingsIn(events).findLast(({ kind }) => kind === "feature");
  const feature = useDocument(listing).data?.body as FeatureSummary | undefined;
  const { data: diff, error } = useApi<BuildDiff>(listing ? `/runs/${run.id}/diff?v=${listing.version}` : null, FIXED);
  if (!listing) {
    return <Empty title="There is no commit yet">Engineering’s change appears here once its tests pass.</Empty>;
  }
  return (
    <div className="columns changes">
      {diff ? <Patch diff={diff} /> : <Pending error={error} />}
      {feature && (
        <div className="side stack roomy">
          <section className="listed">
            <h2 className="label">Branch</h2>
            <p>
              <code>{run.branch}</code> <span className="facts">at {feature.commit.slice(0, 7)}</span>
            </p>
          </section>
          <section className="stack">
            <h2 className="label">Tests, run by Conductor</h2>
            <p className={feature.tests.failed ? "heading" : "heading good"}>
              {plural(feature.tests.passed, "test")} passed
              {feature.tests.failed ? `, ${feature.tests.failed} failed` : ""}
            </p>
            <Listed title="Failed before the change, pass now" items={feature.tests.added} />
            <Listed title="Already failing at the start" items={feature.tests.failingAtStart} />
          </section>
        </div>
      )}
    </div>
  );
}

export function Patch({ diff }: { diff: BuildDiff }) {
  const files = useMemo(() => {
    let lines = 0;
    return parseDiff(diff.patch).map((file) => {
      const size = file.chunks.reduce((sum, { changes }) => sum + changes.length, 0);
      const startsOpen = lines + size <= OPEN_LINES;
      if (startsOpen) lines += size;
      return { file, startsOpen };
    });
  }, [diff]);
  return (
    <section className="stack" key={diff.commit}>
      <h2 className="label">{plural(files.length, "file")} changed</h2>
      {diff.truncated && <p className="notice warn">The change is too long to show whole. Read the rest with git.</p>}
      {each(files, (props) => (
        <FileChange {...props} />
      ))}
    </section>
  );
}

function FileChange({ file, startsOpen }: { file: parseDiff.File; startsOpen: boolean }) {
  const [open, setOpen] = useState(startsOpen);
  const name = [...new Set([file.from, file.to])].filter((path) => path && path !== "/dev/null").join(" → ");
  return (
    <details className="file" open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <code>{name}</code> <span className="facts">{(file.new && "new") || (file.deleted && "deleted")}</span>{" "}
        <span className="good">+{file.additions}</span> <span className="bad">−{file.deletions}</span>
      </summary>
      {file.chunks.length === 0 && <p className="muted">No lines to show: it is binary, empty or only renamed.</p>}
      {open &&
        each(file.chunks, ({ changes }) => (
          <div className="hunk">
            {each(changes, (change) => (
              <div className={change.type}>
                <span>{change.type === "normal" ? change.ln2 : change.ln}</span>
                <code>{change.content}</code>
              </div>
            ))}
          </div>
        ))}
    </details>
  );
}
