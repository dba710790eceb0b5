import { parseFrontmatter } from "../../data-schema/frontmatter.ts";
import { templateOf, unservableSlot } from "../../data-schema/overlays/template.ts";
import { changedFiles } from "../../data-schema/patch.ts";
import type { LocatedSkill } from "../../data-schema/skill.ts";
import { splitFrontmatter } from "../../data-schema/split-frontmatter.ts";
import { oneLine } from "../../data-schema/text/printable.ts";
import { MAIN_FILE, mainText, type VersionFile } from "../../data-schema/version-store.ts";

/** What keeps the mod from serving `wanted` in place of the files `onDisk`, as a clause; undefined if nothing does. */
export function whyNotServable(
  form: LocatedSkill["form"],
  onDisk: readonly VersionFile[],
  wanted: readonly VersionFile[],
): string | undefined {
  if (onDisk.length === 0 || wanted.length === 0) return "it adds or removes the skill itself";
  const supporting = changedFiles(onDisk, wanted).find(({ path }) => path !== MAIN_FILE);
  if (supporting) return `it changes ${oneLine(supporting.path, 80)}, which Claude reads from disk`;

  const [old, next] = [splitFrontmatter(mainText(onDisk)), splitFrontmatter(mainText(wanted))];
  if (old.yaml !== next.yaml) return "it changes the frontmatter, which Claude Code reads from disk";
  if (old.body === next.body && changedFiles(onDisk, wanted).length > 0)
    return "it changes nothing that the model reads";

  const declared = parseFrontmatter(mainText(onDisk)).fields.arguments;
  const slot = unservableSlot(templateOf(old.body, declared), templateOf(next.body, declared), form === "skill");
  if (!slot) return undefined;
  if (slot.kind === "shell") {
    return `it adds, changes or removes inline shell, which Claude Code runs from the file on disk: ${oneLine(slot.text, 80)}`;
  }
  const asText = slot.kind === "argument" ? ` (\\${slot.text} would be plain text)` : "";
  return `it adds ${slot.text}, which Claude Code fills in only if the file on disk has it${asText}`;
}
