import { expect, test } from "vitest";
import { signIn } from "../../src/workspace/browser/sign-in.ts";

/** Signs in at a form that goes away at the third wait, with the submission answered before then or not. */
function signInSlowly({ isAnswered }) {
  const traffic = { status: 200, pending: new Set(), overdue: new Set(["a long poll"]) };
  let waits = 0;
  const nothing = async () => {};
  const input = {
    fill: nothing,
    press: async () => isAnswered || traffic.overdue.add("the submission"),
    waitFor: async () => ++waits === 3 || Promise.reject(new Error("Timeout")),
  };
  const origin = "http://127.0.0.1:1";
  const page = { goto: nothing, evaluate: nothing, waitForLoadState: nothing, url: () => `${origin}/login` };
  const tab = { origin, traffic, page: { ...page, locator: () => ({ first: () => input }) } };
  return signIn(tab, { path: "/login" }, { username: "ann", password: "secret" });
}

test("sign-in waits for an app that has yet to answer the form, and not for one that has", async () => {
  await signInSlowly({ isAnswered: false });
  await expect(signInSlowly({ isAnswered: true })).rejects.toThrow("did not get past the form");
});
