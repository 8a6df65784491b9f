import { createRequire } from "node:module";
import PostalMime, { type Address } from "postal-mime";
import { messageOf } from "../../errors.ts";
import type { Block } from "../types.ts";
import { type Content, dateOf } from "./content.ts";
import { refuseCredentialStore, refusePasswordSheet } from "./credentials.ts";
import { asBuffer } from "./decode.ts";
import { decodeFile, decodePage } from "./encoding.ts";
import { UnreadableError } from "./errors.ts";
import { formatOf } from "./format.ts";
import { blocksOf, documentBlock } from "./html/blocks.ts";
import { parseTree } from "./html/tree.ts";
import { parse } from "./parse.ts";

interface Message {
  subject?: string;
  date?: string;
  fields: Record<string, string | undefined>;
  text?: string;
  html?: string;
  attachments: { name: string; type?: string; bytes: Uint8Array }[];
}

const DEEPEST_FORWARD = 10;

/** A message's sender, recipients and date, its text, and then each attachment under its name. */
export async function readEmail(bytes: Uint8Array, depth = 0): Promise<Content> {
  if (depth > DEEPEST_FORWARD)
    throw new UnreadableError("oversized", `too large: over ${DEEPEST_FORWARD} messages deep`);
  const {
    subject,
    date,
    fields,
    text = "",
    html,
    attachments,
  } = await (bytes[0] === 0xd0 ? fromOutlook : fromMime)(bytes);
  const lines = Object.entries({ ...fields, Subject: subject }).flatMap(([name, value]) =>
    value ? `${name}: ${value}` : [],
  );
  const shown = html ? blocksOf(parseTree(html).root).map(documentBlock) : [];
  const body = shown.length > 0 ? shown : text.split(/\r?\n\s*\n/).map((text): Block => ({ type: "text", text }));
  let blocks: Block[] = [{ type: "text", text: lines.join("\n") }, ...body];
  for (const attachment of attachments) blocks = blocks.concat(await attachmentBlocks(attachment, depth));
  return { title: subject, date, blocks };
}

async function attachmentBlocks(
  { name, type, bytes }: Message["attachments"][number],
  depth: number,
): Promise<Block[]> {
  const heading: Block = { type: "heading", text: `Attachment: ${name}`, level: 1, place: name };
  try {
    refuseCredentialStore(name, bytes);
    const format = formatOf(bytes, { url: `upload:${encodeURIComponent(name)}`, contentType: type });
    const { blocks } = await (format === "email" ? readEmail(bytes, depth + 1) : parse(format, bytes, type));
    refusePasswordSheet(name, blocks);
    const placed = blocks.map(({ page, place, level, closes, anchor: _anchor, ...block }) => ({
      ...block,
      place: [name, page ? `p. ${page}` : place].filter(Boolean).join(", "),
      ...(level && { level: level + 1 }),
      ...(closes && { closes: closes + 1 }),
    }));
    return [heading, ...placed];
  } catch (error) {
    return [heading, { type: "text", text: `Not read (${messageOf(error).slice(0, 200)}).`, place: name }];
  }
}

async function fromMime(bytes: Uint8Array): Promise<Message> {
  // Each part names its own encoding, unless an editor has saved the whole message again.
  const isResaved = /^(\xef\xbb\xbf|\xff\xfe|\xfe\xff|.?\0)|^[^\n]*\r\w/.test(
    asBuffer(bytes).toString("latin1", 0, 2000),
  );
  const email = await PostalMime.parse(isResaved ? decodeFile(bytes).text : bytes);
  const header = (name: string): string | undefined => email.headers.find(({ key }) => key === name)?.value;
  if (/multipart\/encrypted|enveloped-data/i.test(header("content-type") ?? "")) {
    throw new UnreadableError("encrypted", "encrypted: the message needs its recipient's key; save a decrypted copy");
  }
  const named = ({ name, address }: Address): string =>
    name && address ? `${name} <${address}>` : name || address || "";
  return {
    subject: email.subject,
    // As written, since the sender's day may not be the day in UTC.
    date: dateOf(header("date")?.replace(/^\w+, */, "")),
    fields: {
      From: email.from && named(email.from),
      To: email.to?.map(named).join(", "),
      Cc: email.cc?.map(named).join(", "),
      Date: header("date"),
    },
    text: email.text,
    html: email.html,
    attachments: email.attachments
      // Pictures within the text are logos and signatures.
      .filter(
        ({ mimeType, related, disposition }) =>
          !(mimeType.startsWith("image/") && (related || disposition !== "attachment")),
      )
      .map(({ filename, mimeType, content }) => ({
        name: filename ?? mimeType,
        type: mimeType,
        bytes: Buffer.from(content as ArrayBuffer),
      })),
  };
}

async function fromOutlook(bytes: Uint8Array): Promise<Message> {
  const { default: MsgReader } = createRequire(import.meta.url)(
    "@kenjiuno/msgreader",
  ) as typeof import("@kenjiuno/msgreader");
  const reader = new MsgReader(new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength));
  const data = reader.getFileData();
  const sent = data.clientSubmitTime ?? data.messageDeliveryTime;
  const recipients = (type: string): string | undefined =>
    data.recipients
      ?.filter(({ recipType }) => recipType === type)
      .map(({ name, smtpAddress, email }) => name ?? smtpAddress ?? email)
      .join(", ");
  return {
    subject: data.subject,
    date: dateOf(sent?.replace(/^\w+, */, "")),
    fields: { From: data.senderName ?? data.senderEmail, To: recipients("to"), Cc: recipients("cc"), Date: sent },
    text: data.body,
    html: data.bodyHtml ?? (data.html && decodePage(data.html).text),
    attachments: (data.attachments ?? [])
      .filter(({ attachmentHidden }) => !attachmentHidden)
      .map((attachment) => reader.getAttachment(attachment))
      .map(({ fileName, content }) => ({ name: fileName, bytes: content })),
  };
}
