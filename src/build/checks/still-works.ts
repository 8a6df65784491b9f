// A page that is gone or crashes lacks every text and breaks no rule. So a met expectation shows a fix only where the
// route, or the command, still works.
import { pathOf } from "./actions.ts";
import { play } from "./play.ts";
import { routePath, shapeOf } from "./routes.ts";
import type { TesterSession } from "./session.ts";
import { type Action, type FaultOrigin, isExpectation, type Step, showsOnPage } from "./steps.ts";

type Request = Extract<Action, { do: "request" }>;

const GONE = [404, 405, 410];
/** The shell's own codes for a command that it could not run. */
export const NOT_RUN = [126, 127];
const IF_RIGHT = "If that is the right answer, say so in the `status` of an expect_reply step.";

/** The HTTP status or exit code of what the last step looked at. */
export function statusSeen({ lastResponse, openTab }: TesterSession, steps: Step[]): number | undefined {
  if (showsOnPage(steps)) return openTab?.traffic.status;
  return steps.at(-1)?.do === "expect_reply" ? lastResponse?.status : undefined;
}

/** Why steps that were just followed to a met expectation show no fix, if so. */
export async function whyNoFix(session: TesterSession, steps: Step[], found: FaultOrigin): Promise<string | undefined> {
  const status = statusSeen(session, steps);
  if (status === undefined) return undefined;
  const last = steps.at(-1);
  const isExpected = last?.do === "expect_reply" && last.status !== undefined;
  const isAsBefore = status === found.status;
  const cause = causeOf(steps);

  if (cause?.do === "command") {
    const failedBefore = Boolean(found.status) && !NOT_RUN.includes(status);
    return status === 0 || isExpected || failedBefore ? undefined : `The command now exits with ${status}. ${IF_RIGHT}`;
  }
  if (status >= 500 && !isAsBefore) return `The route now fails with status ${status}, which mends nothing.`;
  if (isExpected) return undefined;

  const request = requestOf(cause);
  const page = cause?.do === "open" && session.openTab && pathOf(session.openTab);
  const isSentAway = page && found.path && shapeOf(page) !== shapeOf(found.path);
  // A write may be turned down for its content, or answered with a redirect, by a route that works.
  const isRefused = !isAsBefore && (request?.method === "GET" ? status >= 300 : GONE.includes(status));
  if (!isSentAway && !isRefused) return undefined;
  if (request && (await servesAnyone(session, request))) return undefined;
  const what = isSentAway ? `leads to ${page}` : `answers ${status}`;
  return `The route now ${what}, and Conductor could not see it work for anyone. ${IF_RIGHT}`;
}

/** The step that brought about what the last one looks at. */
function causeOf(steps: Step[]): Step | undefined {
  const kinds = showsOnPage(steps) ? ["open", "use", "press", "sign_in"] : ["request", "command"];
  return steps.findLast((step) => !isExpectation(step) && kinds.includes(step.do));
}

function requestOf(step: Step | undefined): Request | undefined {
  if (step?.do === "open") return { do: "request", method: "GET", path: step.path };
  return step?.do === "request" ? step : undefined;
}

/** A refusal is a fix if the route still serves a harmless query, or the account whose record it is. */
async function servesAnyone(session: TesterSession, request: Request): Promise<boolean> {
  const query = request.path.slice(routePath(request.path).length).replace(/=[^&]*/g, "=1");
  const harmless = { ...request, path: routePath(request.path) + query };
  const isServed = async () =>
    (await play(session, harmless)).outcome === "done" && isSuccess(request, session.lastResponse?.status ?? 0);

  if (query && (await isServed())) return true;
  for (const index of (await session.instance()).accounts.keys()) {
    const signedIn = await play(session, { do: "sign_in", account: index + 1 });
    if (signedIn.outcome === "done" && (await isServed())) return true;
  }
  return false;
}

const isSuccess = ({ method }: Request, status: number) => status >= 200 && status < (method === "GET" ? 300 : 400);
