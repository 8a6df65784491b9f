import { connect, migrate } from "../src/database.js";

const db = connect();
await migrate(db);
await db.end();
