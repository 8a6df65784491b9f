import { createApp } from "./app.js";
import { connect, migrate } from "./database.js";

const db = connect();
await migrate(db);
const port = Number(process.env.PORT ?? 3000);
createApp(db).listen(port, "127.0.0.1", () => console.log(`Shelf is at http://localhost:${port}`));
