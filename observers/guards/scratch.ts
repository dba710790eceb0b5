import type { Occasion } from "./guard.ts";
import { pathWithin, resolvePath } from "./paths.ts";
import { realPath } from "./real-path.ts";

/** Whether a resolved file is in a temporary folder, and in neither the project nor a home folder that lies there. */
export function isScratch({ top, places }: Occasion, file: string): boolean {
  const spellings = (folders: readonly string[]): string[] =>
    folders.map((folder) => resolvePath(folder, ".")).flatMap((folder) => [folder, realPath(folder)]);
  const holds = (folder: string, inner = file): boolean => pathWithin(folder, inner) !== undefined;
  const temporary = spellings(["/tmp", process.getBuiltinModule("node:os").tmpdir()]).findLast((each) => holds(each));
  if (temporary === undefined || spellings([top]).some((project) => holds(project))) return false;
  return !spellings([places.userHome, places.hostConfig, places.data]).some(
    (own) => holds(own) && holds(temporary, own),
  );
}
