import assert from "node:assert/strict";
import { test } from "node:test";
import { renderPage } from "../src/page.js";

test("a dish is listed, with its name escaped", () => {
  assert.match(renderPage([{ name: "Mac & cheese", ingredients: "pasta" }]), /Mac &#38; cheese/);
});
