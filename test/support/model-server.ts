import { onTestFinished } from "vitest";
import { type Script, serveScriptedModel } from "./scripted-model.ts";

/**
 * A scripted model, closed when the test ends: {url, env, choice, requests, completed, tokensServed()}.
 * `scripted-model.ts` describes the script. An error in it, such as a failed `expect`, fails the test.
 */
export async function startModelServer(script: Script, options = {}) {
  const server = await serveScriptedModel(script, options);
  onTestFinished(() => {
    server.close();
    if (server.errors.length > 0) throw server.errors[0];
  });
  return server;
}
