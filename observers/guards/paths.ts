// Paths here have forward slashes on every system, so that one set of rules serves them all.
import { posix, win32 } from "node:path";
import { fieldsIn, type Occasion, textIn } from "./guard.ts";

/** Stands for text that only running the command would tell, such as the value of a variable. */
export const UNKNOWN = "\ufffd";

const WINDOWS = /^(?:[A-Za-z]:(?:[\\/]|$)|\\\\)/;

export function resolvePath(folder: string, given: string): string {
  if (WINDOWS.test(given) || (WINDOWS.test(folder) && !given.startsWith(UNKNOWN))) {
    // Git Bash writes `C:\` as `/c/`.
    return win32.resolve(folder, given.replace(/^\/([A-Za-z])(?:\/|$)/, "$1:/")).replaceAll("\\", "/");
  }
  const whole = given.startsWith("/") || given.startsWith(UNKNOWN) ? given : `${folder}/${given}`;
  const resolved = posix.resolve("/", whole);
  // `$DIR/..` is no better known than `$DIR`.
  return whole.includes(UNKNOWN) && !resolved.includes(UNKNOWN) ? `/${UNKNOWN}${resolved}` : resolved;
}

/** The way from `folder` down to `file`, both resolved: empty if they are the same, undefined if it is not below. */
export function pathWithin(folder: string, file: string): string | undefined {
  const start = folder.replace(/\/?$/, "/");
  const head = `${file}/`.slice(0, start.length);
  const isBelow = WINDOWS.test(folder) ? head.toLowerCase() === start.toLowerCase() : head === start;
  return isBelow ? file.slice(start.length) : undefined;
}

/** The file that a call of Write, Edit or NotebookEdit is about, as the call spells it. */
export const pathGiven = ({ input }: Occasion): string | undefined => textIn(input.file_path ?? input.notebook_path);

/** The file that a finished call changed. A `staged` write is held for review, and has changed nothing. */
export function editedFile(occasion: Occasion): string | undefined {
  const given = pathGiven(occasion);
  return given && fieldsIn(occasion.payload.tool_response).staged !== true
    ? resolvePath(occasion.cwd, given)
    : undefined;
}

/** The path of a resolved file from the top of the project, if it is inside. */
export const pathInProject = ({ top }: Occasion, file: string): string | undefined =>
  pathWithin(resolvePath(top, "."), file) || undefined;
