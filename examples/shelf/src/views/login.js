import { html } from "./html.js";
import { layout, notice } from "./layout.js";

export function loginPage({ email, error }) {
  return layout(
    { title: "Sign in" },
    html`<form class="card narrow" method="post" action="/login">
      <h1>Sign in</h1>
      <p class="muted">Your books are where you left them.</p>
      ${notice(error)}
      <label>Email <input name="email" type="email" value="${email}" autocomplete="username" required></label>
      <label>Password <input name="password" type="password" autocomplete="current-password" required></label>
      <button>Sign in</button>
    </form>`,
  );
}
