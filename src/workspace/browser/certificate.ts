import { generateKeyPairSync, sign, X509Certificate } from "node:crypto";

// Node reads certificates but cannot write one. These are the few parts of DER that the smallest one needs.
const TAG = { integer: 0x02, bits: 0x03, objectId: 0x06, text: 0x0c, time: 0x17, sequence: 0x30, set: 0x31 };
const ECDSA_WITH_SHA256 = Buffer.from("2a8648ce3d040302", "hex");
const COMMON_NAME = Buffer.from("550403", "hex");

function der(tag: keyof typeof TAG, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  const { length } = body;
  const longForm = length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Buffer.of(TAG[tag], ...(length < 128 ? [length] : longForm)), body]);
}

/** A new key and a self-signed certificate for `localhost`, as PEM. They are never stored, and nothing trusts them. */
export function throwawayCertificate(): { key: string; cert: string } {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const serialNumber = der("integer", Buffer.of(1));
  const algorithm = der("sequence", der("objectId", ECDSA_WITH_SHA256));
  const commonName = der("sequence", der("objectId", COMMON_NAME), der("text", Buffer.from("localhost")));
  const name = der("sequence", der("set", commonName));
  const validity = der("sequence", ...["200101000000Z", "491231000000Z"].map((at) => der("time", Buffer.from(at))));
  const subjectKey = publicKey.export({ type: "spki", format: "der" });
  const signed = der("sequence", serialNumber, algorithm, name, validity, name, subjectKey);
  const signature = der("bits", Buffer.of(0), sign("sha256", signed, privateKey));
  return {
    key: String(privateKey.export({ type: "pkcs8", format: "pem" })),
    cert: String(new X509Certificate(der("sequence", signed, algorithm, signature))),
  };
}
