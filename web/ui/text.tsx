// Text from models and pages. It only ever becomes React text nodes, never markup.
import { Lexer, type MarkedToken, type Token } from "marked";
import { Children, memo, type ReactNode } from "react";
import { spansOf } from "../../src/report/plain.ts";

/** For a list whose items have no identity and never move, where the position is the right key. */
export function each<Item>(items: readonly Item[], render: (item: Item, index: number) => ReactNode): ReactNode {
  return Children.toArray(items.map(render));
}

/** Plain text in which only code spans and bold are markup. */
export function Words({ text }: { text: string }) {
  return each(spansOf(text), (span) => {
    const piece = span.code ? <code>{span.text}</code> : span.text;
    return span.bold ? <strong>{piece}</strong> : piece;
  });
}

export function Bullets({ items, ordered = false }: { items: string[]; ordered?: boolean }) {
  const List = ordered ? "ol" : "ul";
  return (
    <List>
      {each(items, (item) => (
        <li>
          <Words text={item} />
        </li>
      ))}
    </List>
  );
}

/** A link only if the address is on the web. */
export function Outside({ url = "", children }: { url?: string; children: ReactNode }) {
  if (!/^https?:\/\//i.test(url)) return children;
  return (
    <a href={url} target="_blank" rel="noreferrer" title={url}>
      {children}
    </a>
  );
}

/** HTML shows as its source and an image as its description. Headings all take `level`, to fit the page's outline. */
export const Markdown = memo(({ text, level = 3 }: { text: string; level?: 2 | 3 }) => (
  <div className="markdown" dir="auto">
    {render(Lexer.lex(text), `h${level}`)}
  </div>
));

function render(tokens: Token[] = [], Heading: "h2" | "h3"): ReactNode {
  const inner = ({ tokens }: { tokens?: Token[] }) => render(tokens, Heading);
  return each(tokens as MarkedToken[], (token) => {
    switch (token.type) {
      case "heading":
        return <Heading className={`depth-${token.depth}`}>{inner(token)}</Heading>;
      case "paragraph":
        return <p>{inner(token)}</p>;
      case "blockquote":
        return <blockquote>{inner(token)}</blockquote>;
      case "list": {
        const items = each(token.items, (item) => <li>{inner(item)}</li>);
        return token.ordered ? <ol start={token.start || 1}>{items}</ol> : <ul>{items}</ul>;
      }
      case "table":
        return <Table header={token.header.map(inner)} rows={token.rows.map((row) => row.map(inner))} />;
      case "code":
        return <pre>{token.text}</pre>;
      case "codespan":
        return <code>{token.text}</code>;
      case "strong":
        return <strong>{inner(token)}</strong>;
      case "em":
        return <em>{inner(token)}</em>;
      case "del":
        return <del>{inner(token)}</del>;
      case "link":
        return <Outside url={token.href}>{inner(token)}</Outside>;
      case "br":
        return <br />;
      case "hr":
        return <hr />;
      case "space":
        return null;
      case "text":
        return token.tokens ? inner(token) : unescaped(token.text);
      default:
        return "text" in token ? token.text : token.raw;
    }
  });
}

/** The two entities that Conductor's own Markdown uses. */
const unescaped = (text: string): string => text.replaceAll("&lt;", "<").replaceAll("&amp;", "&");

export function Table({ header, rows }: { header: ReactNode[]; rows: ReactNode[][] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <div className="table" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {each(header, (cell) => (
              <th>{cell}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {each(rows, (row) => (
            <tr>
              {each(row, (cell) => (
                <td>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
