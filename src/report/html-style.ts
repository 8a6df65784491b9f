export const REPORT_STYLE = `
:root { color-scheme: light dark; --ink: #1f2328; --soft: #59636e; --line: #d9d6cf; --paper: #fdfcf9; --accent: #0b5d6b; --mark: #fdeea8; --failed: #fbdcd4 }
@media screen and (prefers-color-scheme: dark) {
  :root { --ink: #e7e5df; --soft: #a3a9b0; --line: #3a3f45; --paper: #17191c; --accent: #7ccad6; --mark: #5c4e12; --failed: #4a2520 }
}
body { margin: 0; background: var(--paper); color: var(--ink); font: 1.1rem/1.65 Charter, "Iowan Old Style", Cambria, Georgia, serif; overflow-wrap: break-word }
main { max-width: 42rem; margin: 0 auto; padding: 3.5rem 1.25rem }
h1, h2, h3, table, .note, .marker, .place, .sources, [popover] { font-family: system-ui, "Segoe UI", sans-serif }
h1 { font-size: 2rem; line-height: 1.2; letter-spacing: -.015em; margin: 0 0 1.5rem; padding-bottom: 1.25rem; border-bottom: 2px solid var(--accent) }
h2 { font-size: 1.2rem; line-height: 1.3; margin: 2.25rem 0 .5rem; break-after: avoid }
h3 { font-size: 1rem; line-height: 1.3; margin: 1.5rem 0 .4rem; break-after: avoid }
a { color: var(--accent) }
code { font-family: ui-monospace, Menlo, Consolas, monospace; font-size: .82em }
pre { margin: 0; white-space: pre-wrap; overflow-wrap: anywhere; line-height: 1.4; direction: ltr }
li > p { margin: .35em 0 }
.code { display: flex; gap: .5rem; justify-content: space-between; align-items: end; margin: .6em 0; padding: .6rem .8rem; border-radius: .4rem; background: color-mix(in srgb, var(--line) 30%, transparent); print-color-adjust: exact; break-inside: avoid }
.cited { flex: none; max-width: 30%; line-height: 1.2 }
blockquote { margin: 1rem 0; padding-inline-start: 1rem; border-inline-start: 3px solid var(--line) }
.table { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: .85em; line-height: 1.45 }
th, td { padding: .45rem .6rem; border-bottom: 1px solid var(--line); text-align: start; vertical-align: top }
th { border-bottom-color: var(--ink) }
tr, .sources li { break-inside: avoid }
.nested { margin-inline-start: 1.5em }
.note { color: var(--soft); font-size: .8em }
.marker { margin-inline-start: .15em; padding: 0; border: 0; background: none; color: var(--accent); font-size: .72em; font-weight: 600; vertical-align: .3em; line-height: 1; text-decoration: none; cursor: pointer }
.place, .sign { margin-inline-start: .2em; color: var(--soft); font-size: .68em; vertical-align: .33em; line-height: 1 }
.place { display: inline-block }
.place:has(+ .place)::after { content: "," }
.place a { color: inherit }
.failed { background: var(--failed); print-color-adjust: exact }
.failed .note { color: inherit }
.claim:has(.marker:hover, .marker:focus-visible) { background: var(--mark) }
.sources { font-size: .85em }
.sources li { margin-bottom: .5rem }
[popover] { box-sizing: border-box; width: min(40rem, 92vw); max-height: 80vh; padding: 1.25rem 1.5rem; border: 1px solid var(--line); border-radius: .6rem; background: var(--paper); color: inherit; font-size: .95rem; box-shadow: 0 1rem 3rem #0004 }
[popover]::backdrop { background: #0005 }
[popover] blockquote { white-space: pre-wrap }
[popover] > button { float: inline-end; border: 0; background: none; color: var(--soft); font-size: 1.4rem; cursor: pointer }
mark { background: var(--mark); color: inherit }
@page { size: A4; margin: 22mm; @bottom-center { content: counter(page); font: 9pt system-ui, sans-serif; color: #59636e } }
@media print { body { background: none; font-size: 11pt } main { max-width: none; padding: 0 } .table { overflow: visible } }
`;
