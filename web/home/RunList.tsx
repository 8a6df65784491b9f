import { useEffect, useState } from "react";
import { Link } from "wouter";
import type { RunView } from "../../src/service/view.ts";
import { plural } from "../../src/text.ts";
import { useApi } from "../api/hooks.ts";
import { Badge } from "../ui/Badge.tsx";
import { ago, dollars, headline, titled } from "../ui/format.ts";
import { useParam } from "../ui/hooks.ts";
import { questionTitle } from "../ui/questions.ts";
import { Pending } from "../ui/states.tsx";

const PAGE_SIZE = 20;
const TYPING_PAUSE_MS = 200;
export const REFRESH = { refreshInterval: 3000, dedupingInterval: 0 };

export function RunList({ shownAbove }: { shownAbove: RunView[] }) {
  const [words, setWords] = useParam("search");
  const [skipped, setSkipped] = useParam("offset");
  const offset = Number(skipped) || 0;
  const search = useSettled(words.trim());
  // One more than is shown tells whether there is another page.
  const query = new URLSearchParams({ limit: `${PAGE_SIZE + 1}`, offset: `${offset}`, ...(search && { search }) });
  const { data: found, error } = useApi<RunView[]>(`/runs?${query}`, { ...REFRESH, keepPreviousData: true });
  const runs = found?.slice(0, PAGE_SIZE).filter(({ id }) => search || !shownAbove.some((run) => run.id === id));

  return (
    <section>
      <div className="spread">
        <h2 className="label">Runs</h2>
        <input
          type="search"
          aria-label="Search runs"
          placeholder="Search runs"
          maxLength={200}
          value={words}
          onChange={(event) => {
            setSkipped("");
            setWords(event.target.value);
          }}
        />
      </div>
      {(!runs || error) && <Pending error={error} />}
      {runs && <RunRows runs={runs} />}
      {runs?.length === 0 && (
        <p className="empty" role="status">
          {search ? `No run mentions “${search}”. Try fewer words.` : "Runs that you start above are kept here."}
        </p>
      )}
      <div className="row pager">
        {offset > 0 && (
          <button type="button" onClick={() => setSkipped(offset > PAGE_SIZE ? `${offset - PAGE_SIZE}` : "")}>
            Newer
          </button>
        )}
        {found && found.length > PAGE_SIZE && (
          <button type="button" onClick={() => setSkipped(`${offset + PAGE_SIZE}`)}>
            Older
          </button>
        )}
      </div>
    </section>
  );
}

export function RunRows({ runs }: { runs: RunView[] }) {
  return (
    <ul className="runs">
      {runs.map((run) => (
        <li key={run.id}>
          <Link href={`/runs/${run.id}`}>
            <span className="topic" dir="auto">
              {headline(run.topic)}
            </span>
            <span className="facts">{factsOf(run).join(" · ")}</span>
            {run.question ? <span className="ask">{questionTitle(run.question)} →</span> : <Badge state={run.status} />}
          </Link>
        </li>
      ))}
    </ul>
  );
}

function factsOf({ kind, created_at, sources, branch, usage }: RunView): string[] {
  const result = branch ?? (sources.length > 0 ? plural(sources.length, "source") : "");
  return [titled(kind), ago(created_at), result, usage.cost_usd ? dollars(usage.cost_usd) : ""].filter(Boolean);
}

function useSettled(text: string): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(setSettled, TYPING_PAUSE_MS, text);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}
