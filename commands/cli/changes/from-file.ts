import fs from "node:fs";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { withFile } from "../../../analyzer/amendments/draft.ts";
import type { Target } from "../../../analyzer/amendments/plan.ts";
import { Refusal } from "../../../data-schema/errors.ts";
import { readSkillFiles } from "../../../data-schema/skill-files.ts";
import { MAIN_FILE, type VersionFile } from "../../../data-schema/version-store.ts";
import { LARGEST_SKILL_FILE } from "../../../observers/skills/disk.ts";

const isText = (bytes: Buffer): boolean => !bytes.includes(0);

/** The skill's files after `--from`: a file replaces its text, and a folder replaces all of them. */
export async function filesFrom(
  source: string,
  target: Target,
  before: readonly VersionFile[],
): Promise<VersionFile[]> {
  const isFolder = fs.statSync(source, { throwIfNoEntry: false })?.isDirectory() === true;
  const file = isFolder ? path.join(source, MAIN_FILE) : source;
  if (!fs.existsSync(file)) {
    throw new Refusal(`There is no file ${file}.`, `Give --from the new ${MAIN_FILE}, or a folder that holds it.`);
  }
  // A pipe has no size to look at first.
  const text = await buffer(fs.createReadStream(file, { end: LARGEST_SKILL_FILE }));
  if (text.length > LARGEST_SKILL_FILE) {
    const limit = `${LARGEST_SKILL_FILE / 2 ** 20} MB`;
    throw new Refusal(`${file} is larger than the limit of ${limit}.`, "Move the bulk into a supporting file.");
  }
  if (!isFolder || target.form === "command") return withFile(before, MAIN_FILE, text);
  return readSkillFiles({ form: "skill", file }).map((given) => {
    const old = before.filter((each) => each.path === given.path && isText(each.bytes) && isText(given.bytes));
    return { ...given, bytes: withFile(old, given.path, given.bytes)[0]?.bytes ?? given.bytes };
  });
}
