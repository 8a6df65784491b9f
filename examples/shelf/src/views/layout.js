import { html } from "./html.js";

export function layout({ title, user }, content) {
  return html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title} · Shelf</title>
  <link rel="icon" href="/icon.svg">
  <link rel="stylesheet" href="/style.css">
</head>
<body>
  <header class="top">
    <a class="brand" href="/books"><img src="/icon.svg" alt="" width="26" height="26">Shelf</a>
    ${user && html`<form method="post" action="/logout"><span>${user.name}</span><button class="quiet">Sign out</button></form>`}
  </header>
  <main>${content}</main>
</body>
</html>`;
}

export function notice(error) {
  return error && html`<p class="error" role="alert">${error}</p>`;
}

export function errorPage({ user, message }) {
  return layout({ title: message, user }, html`<h1>${message}</h1><p><a href="/books">Back to your shelf</a></p>`);
}
