export const REPORT_STYLE = `
:root { color-scheme: light dark; --ink: #1f2328; --soft: #59636e; --line: #d9d6cf; --paper: #fdfcf9; --accent: #0b5d6b; --mark: #fdeea8 }
@media screen and (prefers-color-scheme: dark) {
  :root { --ink: #e7e5df; --soft: #a3a9b0; --line: #3a3f45; --paper: #17191c; --accent: #7ccad6; --mark: #5c4e12 }
}
body { margin: 0; background: var(--paper); color: var(--ink); font: 1.1rem/1.65 Charter, "Iowan Old Style", Cambria, Georgia, serif; overflow-wrap: break-word }
main { max-width: 42rem; margin: 0 auto; padding: 3.5rem 1.25rem }
h1, h2, table, .note, .marker, .sources, [popover] { font-family: system-ui, "Segoe UI", sans-serif }
h1 { font-size: 2rem; line-height: 1.2; letter-spacing: -.015em; margin: 0 0 1.5rem; padding-bottom: 1.25rem; border-bottom: 2px solid var(--accent) }
h2 { font-size: 1.2rem; line-height: 1.3; margin: 2.25rem 0 .5rem; break-after: avoid }
a { color: var(--accent) }
code { font-size: .85em }
blockquote { margin: 1rem 0; padding-inline-start: 1rem; border-inline-start: 3px solid var(--line) }
.table { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: .85em; line-height: 1.45 }
th, td { padding: .45rem .6rem; border-bottom: 1px solid var(--line); text-align: start; vertical-align: top }
th { border-bottom-color: var(--ink) }
tr, .sources li { break-inside: avoid }
.note { color: var(--soft); font-size: .8em }
.marker { margin-inline-start: .15em; padding: 0; border: 0; background: none; color: var(--accent); font-size: .72em; font-weight: 600; vertical-align: .3em; line-height: 1; text-decoration: none; cursor: pointer }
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
