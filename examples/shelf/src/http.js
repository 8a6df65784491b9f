const MAX_FORM_BYTES = 64 * 1024;

export class HttpError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export function page(content, status = 200) {
  return { status, headers: { "content-type": "text/html; charset=utf-8" }, body: String(content) };
}

export function redirect(location, headers = {}) {
  return { status: 303, headers: { location, ...headers } };
}

/** The posted form. `field` gives "" for a missing field, and drops NUL, which Postgres cannot store. */
export async function readForm(request) {
  const chunks = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size > MAX_FORM_BYTES) throw new HttpError(413, "That form is too large.");
    chunks.push(chunk);
  }
  const fields = new URLSearchParams(Buffer.concat(chunks).toString());
  return { field: (name) => (fields.get(name) ?? "").replaceAll("\0", "") };
}

export function sessionToken(request) {
  return /(?:^|; )session=([\w-]+)/.exec(request.headers.cookie ?? "")?.[1];
}
