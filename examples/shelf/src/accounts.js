import { createHash, randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import { promisify } from "node:util";

export const SESSION_SECONDS = 14 * 24 * 60 * 60;

const derive = (password, salt) => promisify(scrypt)(password, salt, 32);
const digest = (token) => createHash("sha256").update(token).digest("hex");

export async function createUser(db, { email, name, password }) {
  const salt = randomBytes(16).toString("hex");
  const hash = (await derive(password, salt)).toString("hex");
  const { rows } = await db.query(
    "INSERT INTO users (email, name, password_hash) VALUES ($1, $2, $3) RETURNING id, email, name",
    [email.toLowerCase(), name, `${salt}:${hash}`],
  );
  return rows[0];
}

/** A new session token, or null when the email or the password is wrong. */
export async function signIn(db, email, password) {
  const { rows } = await db.query("SELECT id, password_hash FROM users WHERE email = $1", [email.toLowerCase()]);
  // An unknown email costs the same work as a known one, so timing does not tell them apart.
  const [salt, hash] = (rows[0]?.password_hash ?? `none:${"0".repeat(64)}`).split(":");
  if (!timingSafeEqual(await derive(password, salt), Buffer.from(hash, "hex"))) return null;

  const token = randomBytes(32).toString("base64url");
  await db.query("INSERT INTO sessions VALUES ($1, $2, now() + make_interval(secs => $3))", [
    digest(token),
    rows[0].id,
    SESSION_SECONDS,
  ]);
  return token;
}

export async function signOut(db, token) {
  await db.query("DELETE FROM sessions WHERE token_hash = $1", [digest(token)]);
}

export async function userOfSession(db, token) {
  if (!token) return null;
  const { rows } = await db.query(
    `SELECT users.id, email, name FROM sessions JOIN users ON users.id = user_id
     WHERE token_hash = $1 AND expires_at > now()`,
    [digest(token)],
  );
  return rows[0] ?? null;
}
