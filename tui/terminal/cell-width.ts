import stringWidth from "string-width";

// biome-ignore lint/suspicious/noControlCharactersInRegex: a style code starts with one
const STYLE = /\u001b\[[\d;]*m/g;
/** Latin, punctuation, arrows, box drawing and blocks: a cell each, and nearly all that is ever drawn. */
const NOT_ONE_CELL =
  /[^ -~\u00a0-\u00ac\u00ae-\u02ff\u2010-\u2027\u2039\u203a\u2190-\u2193\u2212\u2500-\u25fc\u2713\u2717]/;
const OTHER_TEXT = new RegExp(`[\\d#*]?${NOT_ONE_CELL.source}+`, "g");
const MOST_REMEMBERED = 5000;

const widths = new Map<string, number>();

export const withoutStyles = (text: string): string => text.replace(STYLE, "");

/**
 * The cells that a line takes up. `string-width` splits a whole line into graphemes once it holds a box-drawing
 * character, so it gets only the stretches that need it. The build gives Ink this function in its place.
 */
export default function cellWidth(line: string): number {
  const text = withoutStyles(line);
  let width = text.length;
  for (const stretch of text.match(OTHER_TEXT) ?? []) {
    if (widths.size > MOST_REMEMBERED) widths.clear();
    const cells = widths.get(stretch) ?? stringWidth(stretch);
    widths.set(stretch, cells);
    width += cells - stretch.length;
  }
  return width;
}
