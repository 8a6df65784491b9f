import { STATUSES } from "../books.js";
import { html } from "./html.js";
import { layout, notice } from "./layout.js";

const day = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });

const badge = (status) => html`<span class="badge ${status}">${STATUSES[status]}</span>`;
const cover = (book) => html`<span class="cover tone-${book.id % 4}" aria-hidden="true">${[...book.title][0]}</span>`;

function bookRow(book) {
  return html`<li>
    ${cover(book)}
    <div><a href="/books/${book.id}">${book.title}</a><p class="muted">${book.author}</p></div>
    ${badge(book.status)}
  </li>`;
}

export function shelfPage({ user, books, draft = {}, error }) {
  const list = books.length
    ? html`<ul class="card books">${books.map(bookRow)}</ul>`
    : html`<p class="card muted">Nothing here yet. Add the book you want to read next.</p>`;
  return layout(
    { title: "Your shelf", user },
    html`<h1>Your shelf</h1>
    <p class="muted">${books.length} ${books.length === 1 ? "book" : "books"}</p>
    <div class="columns">
      ${list}
      <form class="card" method="post" action="/books">
        <h2>Add a book</h2>
        ${notice(error)}
        <label>Title <input name="title" value="${draft.title}" maxlength="200" required></label>
        <label>Author <input name="author" value="${draft.author}" maxlength="200" required></label>
        <button>Add to shelf</button>
      </form>
    </div>`,
  );
}

export function bookPage({ user, book }) {
  const options = Object.entries(STATUSES).map(
    ([value, label]) => html`<option value="${value}" ${value === book.status && "selected"}>${label}</option>`,
  );
  return layout(
    { title: book.title, user },
    html`<p><a href="/books">← Your shelf</a></p>
    <div class="columns">
      <article class="card book">
        ${cover(book)}
        <div>
          <h1>${book.title}</h1>
          <p class="muted">${book.author} · added ${day.format(book.added_at)}</p>
          ${badge(book.status)}
        </div>
      </article>
      <div class="card">
        <form method="post" action="/books/${book.id}/status">
          <label>Status <select name="status">${options}</select></label>
          <button>Save status</button>
        </form>
        <form method="post" action="/books/${book.id}/delete"><button class="quiet danger">Remove from shelf</button></form>
      </div>
    </div>`,
  );
}
