CREATE TABLE books (
  id serial PRIMARY KEY,
  user_id integer NOT NULL REFERENCES users ON DELETE CASCADE,
  title text NOT NULL,
  author text NOT NULL,
  status text NOT NULL DEFAULT 'to-read' CHECK (status IN ('to-read', 'reading', 'finished')),
  added_at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX books_by_user ON books (user_id, added_at DESC);
