import { existsSync, statSync } from "node:fs";
import { fieldsIn, type Guard, textIn, warn } from "./guard.ts";
import { editedFile } from "./paths.ts";

const ADVICE = "Read it, and write it again before you rely on it.";

export const guard: Guard = (occasion) => {
  const file = editedFile(occasion);
  if (file === undefined) return undefined;
  const reported = `The write to ${JSON.stringify(file)} reported success`;
  if (!existsSync(file)) return warn("missing", `${reported}, but the file is missing. ${ADVICE}`);

  const { input } = occasion;
  const { content, new_string, new_source } = Array.isArray(input.edits) ? fieldsIn(input.edits.at(-1)) : input;
  const wroteText = Boolean(textIn(content ?? new_string ?? new_source)?.trim());
  const stats = statSync(file);
  const isEmpty = stats.isFile() && stats.size === 0;
  return wroteText && isEmpty ? warn("empty", `${reported}, but the file is empty. ${ADVICE}`) : undefined;
};
