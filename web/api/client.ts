// Every request goes through here, files and events too, because only fetch can send the key.
import { fingerprint } from "./fingerprint.ts";
import { session } from "./session.ts";

export class ApiError extends Error {
  /** `status` is 0 when the server did not answer. */
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }

  get mayPass(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

type Options = Omit<RequestInit, "headers"> & { headers?: Record<string, string> };

export async function request(path: string, options: Options = {}): Promise<Response> {
  const key = session.key();
  const headers = { ...(key && { authorization: `Bearer ${key}` }), ...options.headers };
  const response = await fetch(`/api/v1${path}`, { ...options, headers }).catch(() => {
    throw new ApiError("The server is not answering. Check that it is running.", 0);
  });
  if (response.ok) return response;
  const problem: { detail?: string } = await response.json().catch(() => ({}));
  if (response.status === 401) session.askForKey(problem.detail ?? "");
  throw new ApiError(problem.detail ?? `The server answered with status ${response.status}.`, response.status);
}

export async function post<Reply>(path: string, body: object = {}, more: Options["headers"] = {}): Promise<Reply> {
  const headers = { "content-type": "application/json", ...more };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

const UNANSWERED_START = "conductor.start";

/** Queues a run, and gives the address of its page. If the reply is lost, the same request finds that run. */
export async function startRun(body: object): Promise<string> {
  const nonce = sessionStorage.getItem(UNANSWERED_START) ?? crypto.getRandomValues(new Uint32Array(4)).join("");
  sessionStorage.setItem(UNANSWERED_START, nonce);
  const headers = { "idempotency-key": `${nonce}-${fingerprint(JSON.stringify(body))}` };
  const { run_id: id } = await post<{ run_id: string }>("/runs", body, headers);
  sessionStorage.removeItem(UNANSWERED_START);
  return `/runs/${id}`;
}

export const filePath = (runId: string, name: string): string => `/runs/${runId}/files/${encodeURIComponent(name)}`;

export async function download(path: string, name: string): Promise<void> {
  // With its real type, an HTML file opened from this address would share the page's origin.
  const content = new Blob([await (await request(path)).blob()], { type: "application/octet-stream" });
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
