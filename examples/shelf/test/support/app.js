import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createUser } from "../../src/accounts.js";
import { createApp } from "../../src/app.js";
import { connect, migrate } from "../../src/database.js";

/** The real app on a free port, in a database schema of its own. For tests. */
export async function startApp() {
  const schema = `test_${randomUUID().replaceAll("-", "")}`;
  const db = connect({ options: `-c search_path=${schema}` });
  await db.query(`CREATE SCHEMA ${schema}`);
  await migrate(db);
  const server = createApp(db).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}`;

  /** Sends requests as a browser with these headers would, without following redirects. */
  function visitor(headers = {}) {
    async function send(path, options) {
      const response = await fetch(url + path, { redirect: "manual", headers, ...options });
      return { status: response.status, headers: response.headers, text: await response.text() };
    }
    return {
      get: (path) => send(path),
      post: (path, fields = {}) => send(path, { method: "POST", body: new URLSearchParams(fields) }),
    };
  }

  /** A new account, signed in. */
  async function reader() {
    const login = { email: `${randomUUID()}@example.com`, password: "a long password" };
    const user = await createUser(db, { ...login, name: "Reader" });
    const cookie = (await visitor().post("/login", login)).headers.get("set-cookie").split(";")[0];
    return { ...user, ...login, cookie, ...visitor({ cookie }) };
  }

  async function stop() {
    server.close();
    server.closeAllConnections();
    await db.query(`DROP SCHEMA ${schema} CASCADE`);
    await db.end();
  }

  return { db, visitor, reader, stop };
}
