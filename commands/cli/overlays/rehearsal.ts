import { parseFrontmatter } from "../../../data-schema/frontmatter.ts";
import { ALL_ARGUMENTS, type Slot, templateOf } from "../../../data-schema/overlays/template.ts";
import { splitFrontmatter } from "../../../data-schema/split-frontmatter.ts";
import { rerender } from "../../../observers/mod/rerender.ts";

const FOLDER = "/my files/skill";

/**
 * Whether the mod can make the text `wanted` out of a load of the text `onDisk`, when each value holds the same
 * whitespace that stands between two slots: a quoted argument has spaces, and a command prints several lines.
 */
export function survivesRehearsal(onDisk: string, wanted: string): boolean {
  const { body } = splitFrontmatter(onDisk);
  const declared = parseFrontmatter(onDisk).fields.arguments;
  const { fixed, slots } = templateOf(body, declared);
  const gaps = [...new Set(fixed.slice(1, -1).filter((piece) => piece.trim() === ""))];
  // A skill's text has no NUL, so a value resembles nothing in it but those gaps. Its length tells it from the others.
  const valueFor = (text: string): string =>
    `\0${gaps.join("\0")}${"\0".repeat(slots.findIndex((slot) => slot.text === text) + 2)}`;
  const filling = ({ kind, text }: Slot): string =>
    kind === "escape" ? text.slice(1) : kind === "variable" ? FOLDER : valueFor(text);
  const values = slots.map(filling);
  const filled = fixed.map((piece, index) => piece + (values[index] ?? "")).join("");
  const text = `Base directory for this skill: ${FOLDER}\n\n${filled}`;
  return rerender({ text, body, declared, args: valueFor(ALL_ARGUMENTS) }, splitFrontmatter(wanted).body) !== undefined;
}
