import { lexer, walkTokens } from "marked";

interface Span {
  readonly text: string;
  readonly offset: number;
}

const TAG = "skillops-link-";

/**
 * Those of `candidates`, which are in order, that Markdown reads as the destination of a link or an image. The lexer
 * gives no positions, so each candidate is swapped for its number, and the numbers that come out in links are kept.
 */
export function realLinks<T extends Span>(body: string, candidates: readonly T[]): T[] {
  let position = 0;
  let tagged = "";
  candidates.forEach(({ text, offset }, index) => {
    tagged += `${body.slice(position, offset)}${TAG}${index}`;
    position = offset + text.length;
  });
  const linked = new Set<number>();
  walkTokens(lexer(tagged + body.slice(position)), (token) => {
    if ((token.type === "link" || token.type === "image") && token.href.startsWith(TAG)) {
      linked.add(Number.parseInt(token.href.slice(TAG.length), 10));
    }
  });
  return candidates.filter((_, index) => linked.has(index));
}
