import mammoth from "mammoth";
import { asBuffer } from "../decode.ts";
import { prepared, RAISED } from "./prepare.ts";

export async function convertDocx(bytes: Uint8Array): Promise<string> {
  const options = {
    styleMap: ["p[style-name='Title'] => h1:fresh"],
    includeEmbeddedStyleMap: false,
    convertImage: mammoth.images.imgElement(async () => ({ src: "" })),
  };
  const { value } = await mammoth.convertToHtml({ buffer: asBuffer((await prepared("docx", bytes)).bytes) }, options);
  return value.replaceAll(RAISED, "");
}
