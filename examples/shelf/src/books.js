// Every query takes the owner's id, so that no handler can reach another reader's books.

export const STATUSES = { "to-read": "To read", reading: "Reading", finished: "Finished" };

export async function listBooks(db, userId) {
  const { rows } = await db.query("SELECT * FROM books WHERE user_id = $1 ORDER BY added_at DESC, id DESC", [userId]);
  return rows;
}

export async function findBook(db, userId, id) {
  const { rows } = await db.query("SELECT * FROM books WHERE user_id = $1 AND id = $2", [userId, id]);
  return rows[0] ?? null;
}

export async function addBook(db, userId, { title, author, status = "to-read" }) {
  const { rows } = await db.query(
    "INSERT INTO books (user_id, title, author, status) VALUES ($1, $2, $3, $4) RETURNING *",
    [userId, title, author, status],
  );
  return rows[0];
}

export async function setStatus(db, userId, id, status) {
  await db.query("UPDATE books SET status = $3 WHERE user_id = $1 AND id = $2", [userId, id, status]);
}

export async function removeBook(db, userId, id) {
  await db.query("DELETE FROM books WHERE user_id = $1 AND id = $2", [userId, id]);
}
