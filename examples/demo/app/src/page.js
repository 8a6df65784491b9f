const escapeHtml = (text) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

const item = ({ name, ingredients }) => `<li><h2>${escapeHtml(name)}</h2><p>${escapeHtml(ingredients)}</p></li>`;

export function renderPage(dishes) {
  return `<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>Recipe box</title>
  <link rel="stylesheet" href="/style.css">
</head>
<body>
  <main>
    <h1>Recipe box</h1>
    <ul>${dishes.map(item).join("")}</ul>
  </main>
</body>
</html>`;
}
