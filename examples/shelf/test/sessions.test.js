import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startApp } from "./support/app.js";

const app = await startApp();
after(() => app.stop());

test("a visitor is sent to sign in", async () => {
  const response = await app.visitor().get("/books");
  assert.equal(response.headers.get("location"), "/login");
});

test("a wrong password is refused", async () => {
  const { email } = await app.reader();
  const response = await app.visitor().post("/login", { email, password: "wrong" });
  assert.equal(response.status, 401);
  assert.equal(response.headers.get("set-cookie"), null);
});

test("signing out ends the session", async () => {
  const reader = await app.reader();
  assert.equal((await reader.get("/books")).status, 200);
  await reader.post("/logout");
  assert.equal((await reader.get("/books")).status, 303);
});

test("a form posted from another site is refused", async () => {
  const { cookie } = await app.reader();
  const response = await app.visitor({ cookie, origin: "https://other.example" }).post("/logout");
  assert.equal(response.status, 403);
});
