import { SESSION_SECONDS, signIn, signOut } from "../accounts.js";
import { page, redirect, sessionToken } from "../http.js";
import { loginPage } from "../views/login.js";

const cookie = (token, seconds) => ({
  "set-cookie": `session=${token}; Path=/; Max-Age=${seconds}; HttpOnly; SameSite=Lax`,
});

async function logIn({ db, form }) {
  const email = form.field("email").trim();
  const token = await signIn(db, email, form.field("password"));
  if (!token) return page(loginPage({ email, error: "That email and password don't match." }), 401);
  return redirect("/books", cookie(token, SESSION_SECONDS));
}

async function logOut({ db, request }) {
  await signOut(db, sessionToken(request));
  return redirect("/login", cookie("", 0));
}

export const sessionRoutes = [
  { method: "GET", path: "/login", open: true, handle: () => page(loginPage({})) },
  { method: "POST", path: "/login", open: true, handle: logIn },
  { method: "POST", path: "/logout", handle: logOut },
];
