/** The words that code, not a model, puts in a report. `{name}` stands for a value. */
export const ENGLISH_LABELS = {
  disagreements: "Where the sources disagree",
  gaps: "What was not found",
  sources: "Sources",
  method: "About this report",
  page: "p. {pages}",
  retracted: "Retracted",
  unchecked: "unchecked",
  fromMemory: "general knowledge, unchecked",
  codeRemoved: "code that failed its check was removed here",
  unsupported: "unsupported",
  singleSource: "Rests on a single source.",
  reasoned: "Reasoning from the cited facts, not a source’s own statement.",
  codeSource: "Source:",
  ocr: "OCR marks text that was recognised in a picture, and may be misread.",
  oneSource: "Everything here rests on a single source.",
  extracts: "These are the passages that match best, word for word. No model wrote or summarised them.",
  "no-model": "For a written report, add a model: {command}",
  unusable: "The model gave nothing usable.",
  budget: "The budget ran out before a report could be written.",
  "no-answer": "No passage was found to answer the question; these come closest.",
  cutShort: "The run reached a cap on its budget, so this report covers less than was planned.",
  changed: "These files were changed or removed after they were read, so the report may be out of date: {names}",
  researched: "Researched on {date}.",
  checks:
    "Statements checked against the text they cite: {supported} supported, {unchecked} unchecked, {removed} removed.",
  files: "Files: {found} found, {read} read, {cited} cited.",
  skipped: "Files left out because of their format: {count}.",
  unreadable: "Could not read {name}: {reason}",
  scanned: "Scanned pages that could not be read in {name}: {pages}",
  addLanguage: "OCR reads English unless other languages are added. {command} says how.",
  more: "And {count} more.",
  pages: "Web pages: {read} read, {cited} cited, {missed} could not be opened.",
};

export type Labels = typeof ENGLISH_LABELS;

export function fill(label: string, values: Record<string, string | number>): string {
  return label.replace(/\{(\w+)\}/g, (whole, name: string) => String(values[name] ?? whole));
}

const CHINESE_LABELS: Labels = {
  disagreements: "来源之间的分歧",
  gaps: "未能查明的内容",
  sources: "来源",
  method: "关于本报告",
  page: "第 {pages} 页",
  retracted: "已撤稿",
  unchecked: "未核实",
  fromMemory: "常识，未核实",
  codeRemoved: "此处的代码未通过核查，已删除",
  unsupported: "无据",
  singleSource: "仅有单一来源支持。",
  reasoned: "根据所引事实作出的推断，并非来源的原话。",
  codeSource: "来源：",
  ocr: "OCR 表示从图片中识别出的文字，可能有误。",
  oneSource: "本报告的全部内容仅依据一个来源。",
  extracts: "以下是最匹配的原文段落，逐字摘录，未经模型撰写或概括。",
  "no-model": "如需成文的报告，请添加模型：{command}",
  unusable: "模型没有给出可用的内容。",
  budget: "预算在报告写成之前已用尽。",
  "no-answer": "没有找到能回答该问题的段落，以下是最接近的内容。",
  cutShort: "本次运行达到了预算上限，报告的范围小于原定计划。",
  changed: "以下文件在读取之后已被修改或删除，报告内容可能已过时：{names}",
  researched: "研究日期：{date}。",
  checks: "对照所引原文核查的陈述：{supported} 条有据，{unchecked} 条未核实，{removed} 条已删除。",
  files: "文件：找到 {found} 个，读取 {read} 个，引用 {cited} 个。",
  skipped: "因格式不支持而略过的文件：{count} 个。",
  unreadable: "无法读取 {name}：{reason}",
  scanned: "{name} 中无法读取的扫描页：{pages}",
  addLanguage: "OCR 默认只识别英文。添加其他语言的方法见 {command}。",
  more: "另有 {count} 个。",
  pages: "网页：读取 {read} 个，引用 {cited} 个，{missed} 个无法打开。",
};

/** Other languages' labels are translated by the run's model. */
export function builtInLabels(language: string): Labels | undefined {
  const locale = new Intl.Locale(language).maximize();
  if (locale.language === "en") return ENGLISH_LABELS;
  return locale.script === "Hans" ? CHINESE_LABELS : undefined;
}

/** A stored report has only the labels that there were when it was written. */
export function labelsOf({ language = "en", labels }: { language: string; labels: Labels }): Labels {
  return { ...(builtInLabels(language) ?? ENGLISH_LABELS), ...labels };
}
