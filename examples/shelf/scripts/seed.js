import { createUser } from "../src/accounts.js";
import { addBook } from "../src/books.js";
import { connect, migrate } from "../src/database.js";

const readers = [
  {
    email: "ada@example.com",
    password: "correct-horse-1",
    name: "Ada",
    books: [
      ["Frankenstein", "Mary Shelley", "finished"],
      ["The Time Machine", "H. G. Wells", "finished"],
      ["Middlemarch", "George Eliot", "reading"],
      ["North and South", "Elizabeth Gaskell", "to-read"],
    ],
  },
  {
    email: "grace@example.com",
    password: "correct-horse-2",
    name: "Grace",
    books: [
      ["Moby-Dick", "Herman Melville", "finished"],
      ["Persuasion", "Jane Austen", "to-read"],
    ],
  },
];

const db = connect();
await migrate(db);
for (const reader of readers) {
  await db.query("DELETE FROM users WHERE email = $1", [reader.email]);
  const user = await createUser(db, reader);
  for (const [title, author, status] of reader.books) await addBook(db, user.id, { title, author, status });
}
await db.end();
