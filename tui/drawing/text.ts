import picocolors from "picocolors";
import wrapAnsi from "wrap-ansi";
import { printable } from "../../data-schema/text/printable.ts";
import cellWidth, { withoutStyles } from "../terminal/cell-width.ts";

// Only the terminal's own colours, so that its theme decides how they look. The display removes them for NO_COLOR.
const colours = picocolors.createColors(true);
const PAINTS = {
  strong: colours.bold,
  faint: colours.dim,
  good: colours.green,
  warn: colours.yellow,
  bad: colours.red,
  accent: colours.cyan,
  calm: (text: string): string => colours.dim(colours.green(text)),
  use: (text: string): string => colours.dim(colours.cyan(text)),
  selected: (text: string): string => colours.bold(colours.cyan(text)),
  current: (text: string): string => colours.inverse(colours.bold(text)),
};

export type Tone = keyof typeof PAINTS;
export type Span = string | { readonly text: string; readonly tone: Tone | undefined };
/** Text from anywhere. It reaches the screen only through `paint` or `fitted`, which make it inert. */
export type Line = Span | readonly Span[];

export const toned = (tone: Tone | undefined, text: string): Span => ({ text, tone });
export const faint = (text: string): Span => toned("faint", text);

const spansOf = (line: Line): readonly Span[] => (typeof line === "string" || "text" in line ? [line] : line);
export const textOf = (span: Span): string =>
  printable(typeof span === "string" ? span : span.text).replace(/[\t\n]/g, " ");

function styled(span: Span, text: string, plainTone?: Tone): string {
  const tone = (typeof span === "string" ? undefined : span.tone) ?? plainTone;
  return tone && text ? PAINTS[tone](text) : text;
}

export const paint = (line: Line): string =>
  spansOf(line)
    .map((span) => styled(span, textOf(span)))
    .join("");

export const widthOf = (line: Line): number => cellWidth(spansOf(line).map(textOf).join(""));

const graphemes = new Intl.Segmenter();

/** The start of `text` that fills at most `room` cells. */
function cut(text: string, room: number): string {
  if (/^[ -~]*$/.test(text.slice(0, room + 1))) return text.slice(0, room);
  let used = 0;
  for (const { segment, index } of graphemes.segment(text)) {
    used += cellWidth(segment);
    if (used > room) return text.slice(0, index);
  }
  return text;
}

/** A line painted in exactly `width` cells. `plainTone` is for the spans that have none. */
export function fitted(line: Line, width: number, align?: "right", plainTone?: Tone): string {
  const isCut = widthOf(line) > width;
  let [painted, room] = ["", width];
  for (const span of spansOf(line)) {
    const text = textOf(span);
    const isLast = isCut && cellWidth(text) >= room;
    const shown = !isLast ? text : room > 0 ? `${cut(text, room - 1)}…` : "";
    painted += styled(span, shown, plainTone);
    room -= cellWidth(shown);
    if (isLast) break;
  }
  const padding = " ".repeat(Math.max(0, room));
  return align === "right" ? padding + painted : painted + padding;
}

/** One line at the left and one at the right, which gives way if there is no room for both. */
export function spread(left: Line, right: Line, width: number): string {
  const room = width - widthOf(left) - 1;
  return room < 4 ? fitted(left, width) : `${paint(left)} ${fitted(right, room, "right")}`;
}

/** What is carried over stays clear of the line's indent and of a diff's sign, so it cannot pass for a new line. */
function broken(line: string, width: number): string[] {
  const lead = /^[-+]? */.exec(withoutStyles(line))?.[0].slice(0, width / 2) ?? "";
  const indent = " ".repeat(lead.length);
  return wrapAnsi(line, width - lead.length, { hard: true })
    .split("\n")
    .map((part, index) => (index === 0 && lead !== indent ? part : indent + part));
}

/** Painted text as lines of at most `width` cells. */
export const wrapped = (painted: string, width: number): string[] =>
  painted
    .replaceAll("\t", "  ")
    .split("\n")
    .flatMap((line) => (cellWidth(line) <= width ? line : broken(line, width)));

/** A sentence in which `backticks` mark a command. */
export const sentence = (text: string, tone?: Tone): Span[] =>
  text.split(/`([^`]+)`/).map((part, index) => toned(index % 2 === 1 ? "accent" : tone, part));
