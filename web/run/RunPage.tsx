import { type ComponentType, useEffect, useRef } from "react";
import { Link } from "wouter";
import type { Offer } from "../../src/api/routes/offer.ts";
import type { RunView } from "../../src/service/view.ts";
import { ApiError, post } from "../api/client.ts";
import { useEvents } from "../api/events.ts";
import { useApi } from "../api/hooks.ts";
import { Changes } from "../build/Changes.tsx";
import { Checks } from "../build/Checks.tsx";
import { Conversation } from "../build/Conversation.tsx";
import { Documents } from "../build/Documents.tsx";
import { Summary } from "../build/Summary.tsx";
import { CheckView } from "../report/CheckView.tsx";
import { ReportView } from "../report/ReportView.tsx";
import { Progress } from "../research/Progress.tsx";
import { ReviewedChange, ReviewView } from "../review/ReviewView.tsx";
import { Timeline } from "../timeline/Timeline.tsx";
import { titled } from "../ui/format.ts";
import { useTitle } from "../ui/hooks.ts";
import { Empty, Pending } from "../ui/states.tsx";
import { isLive, RunContext } from "./context.ts";
import { PlainResult } from "./PlainResult.tsx";
import { RunHeader, RunNotices } from "./RunHeader.tsx";

const RESEARCH_VIEWS = { report: ReportView, progress: Progress, timeline: Timeline };
const BUILD_VIEWS = {
  conversation: Conversation,
  summary: Summary,
  documents: Documents,
  changes: Changes,
  checks: Checks,
  timeline: Timeline,
};

const VIEWS = {
  report: RESEARCH_VIEWS,
  check: { result: CheckView, timeline: Timeline },
  summary: BUILD_VIEWS,
  review: { result: ReviewView, changes: ReviewedChange, timeline: Timeline },
  plain: { result: PlainResult, timeline: Timeline },
};

const viewsOf = ({ view }: RunView): Record<string, ComponentType> => VIEWS[view.result];

function firstView(run: RunView): string {
  if (viewsOf(run).progress && (isLive(run) || !run.final_report)) return "progress";
  if (viewsOf(run).summary && run.final_report && run.completed_at) return "summary";
  return Object.keys(viewsOf(run))[0] ?? "";
}

export function RunPage({ id, view, offer }: { id: string; view?: string; offer: Offer }) {
  const path = `/runs/${encodeURIComponent(id)}`;
  // Events say when to look again. The interval covers a hidden tab, and a run that is resumed from elsewhere.
  const {
    data: run,
    error,
    mutate,
    isValidating,
  } = useApi<RunView>(path, { refreshInterval: 5000, refreshWhenHidden: true });
  useTitle(run ? `${run.question ? "● " : ""}${run.topic}` : "Run");
  useEffect(() => {
    scrollTo(0, 0);
    document.getElementById("main")?.focus({ preventScroll: true });
  }, []);

  if (error instanceof ApiError && error.status === 404) {
    return (
      <Empty title="There is no such run" level={1}>
        It may have been deleted, or belong to another key. <Link href="/">See all runs</Link>
      </Empty>
    );
  }
  if (!run) return <Pending error={error} />;
  return (
    <OpenRun
      run={run}
      offer={offer}
      show={mutate}
      fetching={isValidating}
      view={view ?? firstView(run)}
      lost={Boolean(error)}
    />
  );
}

interface OpenRunProps {
  run: RunView;
  offer: Offer;
  view: string;
  /** The last request for the run failed. */
  lost: boolean;
  fetching: boolean;
  /** Without a run, fetches it again. */
  show(run?: RunView): Promise<unknown>;
}

function OpenRun({ run, offer, view, lost, fetching, show }: OpenRunProps) {
  const events = useEvents(run);
  const reflected = useRef(0);
  // One request at a time: a newer one would discard the reply to the last, and a slow server would never be heard.
  useEffect(() => {
    if (fetching || reflected.current === events.length) return;
    reflected.current = events.length;
    void show();
  }, [events, fetching, show]);

  // On a phone the tabs scroll sideways.
  useEffect(() => {
    const tab = document.querySelector<HTMLElement>(`.tabs [href$="/${CSS.escape(view)}"]`);
    tab?.parentElement?.scrollTo(tab.offsetLeft - tab.offsetWidth, 0);
  }, [view]);

  async function steer(action: string, body?: object): Promise<void> {
    await show(await post<RunView>(`/runs/${run.id}/${action}`, body));
  }

  const views = viewsOf(run);
  const View = new Map(Object.entries(views)).get(view) ?? NoSuchView;
  return (
    <RunContext value={{ run, events, offer, steer }}>
      <RunHeader />
      <nav className="tabs" aria-label="Views of this run">
        {Object.keys(views).map((name) => (
          <Link key={name} href={`/runs/${run.id}/${name}`} aria-current={name === view ? "page" : undefined}>
            {titled(name)}
          </Link>
        ))}
      </nav>
      <RunNotices lost={lost} showsQuestion={view === firstView(run)} />
      {events.length > 0 ? <View /> : <Pending />}
    </RunContext>
  );
}

function NoSuchView() {
  return <Empty title="There is no such view">Choose one above.</Empty>;
}
