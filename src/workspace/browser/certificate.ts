/** A new key and a self-signed certificate for `localhost`, as PEM. They are never stored, and nothing trusts them. */
export async function throwawayCertificate(): Promise<{ key: string; cert: string }> {
  const { generate } = await import("selfsigned");
  const made = await generate([{ name: "commonName", value: "localhost" }], { keyType: "ec", algorithm: "sha256" });
  return { key: made.private, cert: made.cert };
}
