import { addBook, findBook, listBooks, removeBook, STATUSES, setStatus } from "../books.js";
import { HttpError, page, redirect } from "../http.js";
import { bookPage, shelfPage } from "../views/books.js";

const MAX_LENGTH = 200;

/** Someone else's book looks the same as one that does not exist. */
async function ownBook({ db, user, id }) {
  const book = await findBook(db, user.id, id);
  if (!book) throw new HttpError(404, "That book is not on your shelf.");
  return book;
}

async function showShelf({ db, user }) {
  return page(shelfPage({ user, books: await listBooks(db, user.id) }));
}

async function add({ db, user, form }) {
  const draft = { title: form.field("title").trim(), author: form.field("author").trim() };
  if (Object.values(draft).some((text) => text === "" || text.length > MAX_LENGTH)) {
    const error = `Give a title and an author, each of ${MAX_LENGTH} characters or fewer.`;
    return page(shelfPage({ user, books: await listBooks(db, user.id), draft, error }), 422);
  }
  await addBook(db, user.id, draft);
  return redirect("/books");
}

async function showBook(context) {
  return page(bookPage({ user: context.user, book: await ownBook(context) }));
}

async function changeStatus(context) {
  const book = await ownBook(context);
  const status = context.form.field("status");
  if (!Object.hasOwn(STATUSES, status)) throw new HttpError(422, "Choose one of the listed statuses.");
  await setStatus(context.db, context.user.id, book.id, status);
  return redirect(`/books/${book.id}`);
}

async function remove(context) {
  const book = await ownBook(context);
  await removeBook(context.db, context.user.id, book.id);
  return redirect("/books");
}

export const bookRoutes = [
  { method: "GET", path: "/", handle: () => redirect("/books") },
  { method: "GET", path: "/books", handle: showShelf },
  { method: "POST", path: "/books", handle: add },
  { method: "GET", path: "/books/:id", handle: showBook },
  { method: "POST", path: "/books/:id/status", handle: changeStatus },
  { method: "POST", path: "/books/:id/delete", handle: remove },
];
