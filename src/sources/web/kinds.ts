import { wordList } from "../../text.ts";
import type { Hit } from "./types.ts";
import { isHostInDomains } from "./urls.ts";

/** `weight` scales relevance, within a band so narrow that kind decides only between comparable sources. */
export const KINDS = {
  local: { weight: 1, label: "your own document" },
  official: { weight: 1, label: "official source (primary)" },
  standard: { weight: 1, label: "standard (primary)" },
  paper: { weight: 1, label: "research paper (primary)" },
  documentation: { weight: 0.97, label: "documentation (primary)" },
  preprint: { weight: 0.95, label: "preprint (primary, not peer reviewed)" },
  academic: { weight: 0.93, label: "university site" },
  news: { weight: 0.91, label: "news report" },
  reference: { weight: 0.89, label: "reference work (secondary)" },
  web: { weight: 0.87, label: "web page" },
  blog: { weight: 0.83, label: "blog" },
  forum: { weight: 0.8, label: "forum or social post" },
};

export type SourceKind = keyof typeof KINDS;

/** The first match wins, so a paper archive on a government domain counts as papers. */
const DOMAINS: [SourceKind, string[]][] = [
  ["preprint", wordList("arxiv.org biorxiv.org medrxiv.org chemrxiv.org ssrn.com openreview.net eprint.iacr.org")],
  [
    "paper",
    wordList(`doi.org pubmed.ncbi.nlm.nih.gov pmc.ncbi.nlm.nih.gov europepmc.org nature.com science.org cell.com pnas.org
      sciencedirect.com link.springer.com onlinelibrary.wiley.com tandfonline.com academic.oup.com journals.plos.org
      jstor.org dl.acm.org ieeexplore.ieee.org aclanthology.org nejm.org thelancet.com bmj.com jamanetwork.com`),
  ],
  ["standard", wordList("rfc-editor.org ietf.org w3.org whatwg.org iso.org unicode.org ecma-international.org")],
  [
    "official",
    wordList(
      "gov mil int europa.eu un.org oecd.org imf.org worldbank.org iea.org ipcc.ch canada.ca gc.ca admin.ch bund.de",
    ),
  ],
  ["reference", wordList("wikipedia.org britannica.com baike.baidu.com investopedia.com plato.stanford.edu")],
  [
    "news",
    wordList(`reuters.com apnews.com afp.com bbc.com bbc.co.uk nytimes.com wsj.com ft.com bloomberg.com economist.com
      theguardian.com washingtonpost.com npr.org cnn.com aljazeera.com lemonde.fr spiegel.de nikkei.com caixin.com`),
  ],
  [
    "forum",
    wordList(`reddit.com quora.com stackoverflow.com stackexchange.com news.ycombinator.com zhihu.com x.com twitter.com
      facebook.com instagram.com linkedin.com tiktok.com youtube.com`),
  ],
  ["blog", wordList("medium.com substack.com blogspot.com wordpress.com dev.to tumblr.com csdn.net")],
  ["documentation", wordList("readthedocs.io learn.microsoft.com")],
  ["academic", wordList("edu")],
];

/** Matched against the host name and the path together. */
const SHAPES: [SourceKind, RegExp][] = [
  ["official", /^([^/]*\.)?((gov|gouv|gob|govt)\.(?!io|co\/|me|ai|cc|tv)[a-z]{2}|go\.(jp|kr|id|th|ke))\//],
  ["forum", /^(forums?|community|discuss)\.|\/forums?\//],
  ["blog", /^blogs?\.|\/blogs?\//],
  ["academic", /^[^/]*\.(edu|ac)\.[a-z]{2}\//],
  [
    "documentation",
    /^(docs?|developers?)\.(?!google\.com\/(document|spreadsheets))|^[^/]*\/(docs|documentation|manual)\//,
  ],
];

/** Judged from the address and from what an index says, never from what a page claims about itself. */
export function kindOf(address: string, paper?: Hit["paper"]): SourceKind {
  const { protocol, hostname, pathname } = new URL(address);
  if (!protocol.startsWith("http")) return "local";
  if (paper) return paper.preprint ? "preprint" : "paper";
  const listed = DOMAINS.find(([, domains]) => isHostInDomains(hostname, domains));
  return (listed ?? SHAPES.find(([, shape]) => shape.test(hostname + pathname)))?.[0] ?? "web";
}

export function isKind(kind: string | undefined): kind is SourceKind {
  return kind !== undefined && Object.hasOwn(KINDS, kind);
}

/** Publishers and arXiv put the notice in front of the title. */
export function hasRetractionNotice(title: string): boolean {
  return /^(\[(retracted|withdrawn)\]|(retracted|withdrawn)( article| paper)?:)/i.test(title);
}
