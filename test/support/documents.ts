import { deflateSync } from "node:zlib";
import { strToU8, zipSync } from "fflate";

/**
 * A PDF whose pages are lists of [text, x, y, size, matrix], "photograph", a `{ grey, width, height }` picture that fills the
 * page, or `{ deflated }` drawing commands. `fields` are a form's fields or other annotations, on the first page.
 */
export function makePdf(pages, { info = "", encrypted = false, rotate = 0, fields = [] } = {}) {
  const picture = ({ grey, width, height }) =>
    `q 612 0 0 792 0 0 cm BI /W ${width} /H ${height} /CS /G /BPC 8 /F [/AHx /Fl] ID ${deflateSync(grey).toString("hex")}> EI Q`;
  function draw(page) {
    if (page === "photograph") return picture({ grey: Buffer.from([0, 255, 128, 255]), width: 2, height: 2 });
    if (page.grey) return picture(page);
    if (page.deflated) return page.deflated.toString("latin1");
    return page
      .map(
        ([text, x = 72, y = 700, size = 12, matrix = "1 0 0 1"]) =>
          `BT /F ${size} Tf ${matrix} ${x} ${y} Tm (${text}) Tj ET`,
      )
      .join("\n");
  }
  const fieldIds = fields.map((_, index) => `${5 + 2 * pages.length + index} 0 R`).join(" ");
  const secret = `<${"ab".repeat(32)}>`;
  const objects = [
    `<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [${fieldIds}] >> >>`,
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${5 + 2 * index} 0 R`).join(" ")}] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    encrypted ? `<< /Filter /Standard /V 1 /R 2 /P -4 /O ${secret} /U ${secret} >>` : `<< ${info} >>`,
    ...pages.flatMap((page, index) => [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Rotate ${rotate} /Annots [${index === 0 ? fieldIds : ""}] /Resources << /Font << /F 3 0 R >> >> /Contents ${6 + 2 * index} 0 R >>`,
      `<< /Length ${draw(page).length} ${page.deflated ? "/Filter /FlateDecode" : ""} >>\nstream\n${draw(page)}\nendstream`,
    ]),
    ...fields.map((field) => `<< /Type /Annot ${field} >>`),
  ];
  let file = "%PDF-1.4\n";
  let offsets = "0000000000 65535 f \n";
  for (const [index, object] of objects.entries()) {
    offsets += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const size = objects.length + 1;
  const trailer = `<< /Size ${size} /Root 1 0 R /${encrypted ? "Encrypt" : "Info"} 4 0 R /ID [<00> <00>] >>`;
  return Buffer.from(
    `${file}xref\n0 ${size}\n${offsets}trailer\n${trailer}\nstartxref\n${file.length}\n%%EOF`,
    "latin1",
  );
}

const NAMESPACES = `xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"
  xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" xmlns:v="urn:schemas-microsoft-com:vml"
  xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"`;

export const docxRun = (text) => `<w:r><w:t xml:space="preserve">${text}</w:t></w:r>`;
export const docxParagraph = (text) => `<w:p>${docxRun(text)}</w:p>`;

/** A DOCX around the given body XML. Footnotes are numbered from 1, and `link` is the target of the id "link". */
export function makeDocx(body, { footnotes = [], link = "https://example.org/", parts = {} } = {}) {
  const notes = footnotes.map((text, index) => `<w:footnote w:id="${index + 1}">${docxParagraph(text)}</w:footnote>`);
  const files = {
    "word/document.xml": `<w:document ${NAMESPACES}><w:body>${body}</w:body></w:document>`,
    "word/footnotes.xml": `<w:footnotes ${NAMESPACES}>${notes.join("")}</w:footnotes>`,
    "word/_rels/document.xml.rels": `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
      <Relationship Id="link" Type="hyperlink" Target="${link}" TargetMode="External"/></Relationships>`,
    ...parts,
  };
  return zipSync(Object.fromEntries(Object.entries(files).map(([name, xml]) => [name, strToU8(xml)])));
}
