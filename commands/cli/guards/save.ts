import fs from "node:fs";
import path from "node:path";
import { applyEdits, modify, type ParseError, parse } from "jsonc-parser";
import writeFileAtomic from "write-file-atomic";
import { configFile } from "../../../data-schema/config.ts";
import { errorMessage, Refusal } from "../../../data-schema/errors.ts";
import type { GuardName, GuardSettings } from "../../../data-schema/guards.ts";
import { type Places, PRIVATE_FILE, PRIVATE_FOLDER } from "../../../data-schema/places.ts";
import { fieldsIn } from "../../../observers/guards/guard.ts";

const LAYOUT = { formattingOptions: { insertSpaces: true, tabSize: 2 } };

/** Sets options of a guard, or removes those that are undefined. The person's comments and other settings stay. */
export function saveSettings(
  places: Places,
  name: GuardName,
  project: string | undefined,
  changes: { readonly [Option in keyof GuardSettings]?: GuardSettings[Option] | undefined },
): void {
  const file = configFile(places);
  const exists = fs.existsSync(file);
  const refusal = (cause: string): Refusal =>
    new Refusal(`${file} cannot be edited: ${cause}. Nothing was changed.`, "Correct it, and run this again.");
  let text = (exists && new TextDecoder().decode(fs.readFileSync(file))) || "{}\n";
  const errors: ParseError[] = [];
  const content: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors.length > 0) throw refusal("it is not valid JSON");

  const { guards, projectGuards } = fieldsIn(content);
  const roots = Object.keys(fieldsIn(projectGuards));
  const key = project && (roots.findLast((root) => path.isAbsolute(root) && path.resolve(root) === project) ?? project);
  const place = key === undefined ? ["guards", name] : ["projectGuards", key, name];
  const current = fieldsIn(key === undefined ? guards : fieldsIn(projectGuards)[key])[name];
  const edits: [string[], unknown][] =
    typeof current === "object" && current !== null
      ? Object.entries(changes).map(([option, value]) => [[...place, option], value])
      : [[place, changes]];
  try {
    for (const [at, value] of edits) text = applyEdits(text, modify(text, at, value, LAYOUT));
  } catch (error) {
    throw refusal(`"${place.join(".")}" is not inside objects (${errorMessage(error)})`);
  }
  fs.mkdirSync(places.data, { recursive: true, mode: PRIVATE_FOLDER });
  writeFileAtomic.sync(file, text, exists ? {} : { mode: PRIVATE_FILE });
}
