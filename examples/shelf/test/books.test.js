import assert from "node:assert/strict";
import { after, test } from "node:test";
import { addBook, findBook } from "../src/books.js";
import { startApp } from "./support/app.js";

const app = await startApp();
after(() => app.stop());

const emma = { title: "Emma", author: "Jane Austen" };

test("an added book appears on the shelf, escaped", async () => {
  const reader = await app.reader();
  await reader.post("/books", { title: "<b>Emma</b>", author: "Jane Austen" });
  assert.match((await reader.get("/books")).text, /&lt;b&gt;Emma&lt;\/b&gt;/);
});

test("a book without a title is refused, and the draft is kept", async () => {
  const reader = await app.reader();
  const response = await reader.post("/books", { title: " ", author: "Jane Austen" });
  assert.equal(response.status, 422);
  assert.match(response.text, /value="Jane Austen"/);
});

test("a book moves only to a listed status", async () => {
  const reader = await app.reader();
  const { id } = await addBook(app.db, reader.id, emma);
  await reader.post(`/books/${id}/status`, { status: "finished" });
  assert.equal((await reader.post(`/books/${id}/status`, { status: "lost" })).status, 422);
  assert.equal((await findBook(app.db, reader.id, id)).status, "finished");
});

test("a removed book is gone", async () => {
  const reader = await app.reader();
  const { id } = await addBook(app.db, reader.id, emma);
  await reader.post(`/books/${id}/delete`);
  assert.equal((await reader.get(`/books/${id}`)).status, 404);
});

test("one reader cannot see or change another's book", async () => {
  const [owner, other] = [await app.reader(), await app.reader()];
  const { id } = await addBook(app.db, owner.id, emma);
  assert.doesNotMatch((await other.get("/books")).text, /Emma/);
  assert.equal((await other.get(`/books/${id}`)).status, 404);
  assert.equal((await other.post(`/books/${id}/delete`)).status, 404);
  assert.ok(await findBook(app.db, owner.id, id));
});
