import { onTestFinished } from "vitest";
import { listen } from "./loopback.ts";

/** A server on a free loopback port, closed when the test ends. */
export async function startServer(handler = undefined) {
  const listener = await listen(handler);
  onTestFinished(listener.close);
  return listener;
}
