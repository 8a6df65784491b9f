export const STYLE = `
:root { color-scheme: light dark; --ink: #1d2228; --soft: #5c6670; --line: #dfe3e6; --paper: #fff; --track: #f0f2f4;
  --main: #1f5fa8; --other: #93a3b3; --better: #17753f; --worse: #b3261e; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e6e9ec; --soft: #a0aab4; --line: #343b43; --paper: #15181c; --track: #23282e;
    --main: #5b9be0; --other: #5d6c7b; --better: #62c98b; --worse: #f2938c; }
}
body { max-width: 68rem; margin: 0 auto; padding: 2rem 1rem 4rem; background: var(--paper); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; }
h1 { margin: 0; font-size: 1.7rem; }
h2 { margin: 2.5rem 0 0.25rem; font-size: 1.25rem; }
h2::first-letter { text-transform: uppercase; }
h3 { margin: 1.5rem 0 0.25rem; font-size: 1rem; }
p, .soft, thead { color: var(--soft); }
p { margin: 0.25rem 0; }
.scroll { overflow-x: auto; }
table { width: 100%; min-width: 56rem; border-collapse: collapse; table-layout: fixed; font-variant-numeric: tabular-nums; }
th, td { padding: 0.25rem 0.75rem 0.25rem 0; text-align: left; font-weight: normal; }
thead { font-size: 0.8rem; }
tbody { border-top: 1px solid var(--line); }
th:first-child { width: 23%; }
.arm, .chart { width: 21%; }
.interval { width: 14%; }
.number { width: 6%; padding-right: 1.25rem; text-align: right; }
svg { display: block; width: 100%; height: 16px; overflow: visible; }
.track { fill: var(--track); }
.bar { fill: var(--other); }
.bar.shipped { fill: var(--main); }
line { stroke: currentColor; stroke-width: 1.5; }
circle { fill: currentColor; }
.zero { stroke: var(--other); stroke-width: 1; }
.better { color: var(--better); }
.worse { color: var(--worse); }
details { padding: 0.3rem 0; border-top: 1px solid var(--line); }
summary { cursor: pointer; }
blockquote { margin: 0.5rem 0 0.5rem 1rem; white-space: pre-wrap; overflow-wrap: anywhere; }
`;
