import assert from "node:assert/strict";
import { after, test } from "node:test";
import { addBook } from "../src/books.js";
import { startApp } from "./support/app.js";

const app = await startApp();
after(() => app.stop());

async function shelve(reader, title = "Emma", status = "finished") {
  const { id } = await addBook(app.db, reader.id, { title, author: "Someone", status });
  const path = `/books/${id}`;
  return {
    path,
    review: (rating, review = "") => reader.post(`${path}/review`, { rating, review }),
    page: async () => (await reader.get(path)).text,
  };
}

test("a review is saved and shown", async () => {
  const book = await shelve(await app.reader());
  const response = await book.review("4", "Slow, then wonderful");
  assert.equal(response.status, 303);
  assert.equal(new URL(response.headers.get("location"), "http://localhost").pathname, book.path);
  assert.match(await book.page(), /Rated 4 out of 5/);
  assert.match(await book.page(), /Slow, then wonderful/);
});

test("only a finished book offers the form and takes a review", async () => {
  const reader = await app.reader();
  const [finished, unfinished] = [await shelve(reader), await shelve(reader, "Kim", "reading")];
  assert.match(await finished.page(), new RegExp(`action="${finished.path}/review"`));
  assert.doesNotMatch(await unfinished.page(), /action="[^"]*\/review"/);
  assert.equal((await unfinished.review("4")).status, 422);
});

test("posting again replaces the rating and the review", async () => {
  const book = await shelve(await app.reader());
  await book.review("2", "First thoughts");
  await book.review("5");
  assert.match(await book.page(), /Rated 5 out of 5/);
  assert.doesNotMatch(await book.page(), /First thoughts/);
});

test("a bad rating changes nothing", async () => {
  const book = await shelve(await app.reader());
  await book.review("3", "Kept");
  for (const rating of ["", "0", "6", "2.5", "-1", "4 stars", "NaN"]) {
    assert.equal((await book.review(rating, "Lost")).status, 422, `rating "${rating}"`);
  }
  assert.match(await book.page(), /Rated 3 out of 5/);
  assert.doesNotMatch(await book.page(), /Lost/);
});

test("a review may have 2000 characters and no more", async () => {
  const book = await shelve(await app.reader());
  assert.equal((await book.review("3", "x".repeat(2000))).status, 303);
  assert.equal((await book.review("3", "x".repeat(2001))).status, 422);
});

test("a review stays text", async () => {
  const book = await shelve(await app.reader());
  assert.equal((await book.review("3", "</textarea><script>alert(1)</script> it's")).status, 303);
  assert.doesNotMatch(await book.page(), /<script>alert/);
});

test("nobody else can review a book", async () => {
  const book = await shelve(await app.reader());
  await book.review("5");
  const other = await app.reader();
  assert.equal((await other.post(`${book.path}/review`, { rating: "1" })).status, 404);
  assert.equal((await app.visitor().post(`${book.path}/review`, { rating: "1" })).headers.get("location"), "/login");
  assert.match(await book.page(), /Rated 5 out of 5/);
});

test("the shelf shows ratings and sorts by them, unrated last", async () => {
  const reader = await app.reader();
  await (await shelve(reader, "Middling")).review("3");
  await (await shelve(reader, "Superb")).review("5");
  await shelve(reader, "Untouched", "to-read");
  await (await shelve(reader, "Dreary")).review("1");
  const order = async (path) => [...new Set((await reader.get(path)).text.match(/Middling|Superb|Untouched|Dreary/g))];

  assert.match((await reader.get("/books")).text, /Rated 5 out of 5/);
  assert.match((await reader.get("/books")).text, /href="[^"]*sort=rating"/);
  assert.deepEqual(await order("/books?sort=rating"), ["Superb", "Middling", "Dreary", "Untouched"]);
  assert.deepEqual(await order("/books"), ["Dreary", "Untouched", "Superb", "Middling"]);
  assert.ok((await reader.get("/books?sort=title;--")).status < 500);
});

test("leaving Finished clears the review, and staying there keeps it", async () => {
  const reader = await app.reader();
  const book = await shelve(reader);
  await book.review("4", "Worth keeping");
  await reader.post(`${book.path}/status`, { status: "finished" });
  assert.match(await book.page(), /Worth keeping/);
  await reader.post(`${book.path}/status`, { status: "reading" });
  await reader.post(`${book.path}/status`, { status: "finished" });
  assert.doesNotMatch(await book.page(), /Worth keeping/);
  assert.doesNotMatch((await reader.get("/books")).text, /Rated \d out of 5/);
});
