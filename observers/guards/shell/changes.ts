import { existsSync } from "node:fs";
import { posix } from "node:path";
import { resolvePath } from "../paths.ts";
import { foundBy } from "./find.ts";
import type { Invocation } from "./invocations.ts";
import { readOptions } from "./options.ts";

export interface Change {
  /** Resolved. */
  readonly file: string;
  /** With its `..` steps still in it, which lead elsewhere when they follow a link. */
  readonly route: string;
  readonly kind:
    | "write" // text of the model's own, in a file that may be new
    | "replace" // an edit in place, or a copy onto a named file
    | "copy-in" // a copy into a folder, under the name that it had
    | "remove";
}

export function changeTo(cwd: string, given: string, kind: Change["kind"]): Change {
  const file = resolvePath(cwd, given);
  const stepsBack = file.startsWith("/") && given.includes("/..");
  return { file, route: !stepsBack ? file : given.startsWith("/") ? given : `${cwd}/${given}`, kind };
}

type Touched = Partial<Record<Change["kind"], readonly string[]>>;

function copied({ program, args, cwd }: Invocation): Touched {
  const valued = program === "rsync" ? "e exclude include filter" : "t target-directory S m mode o g";
  const { operands, valueOf: given, has } = readOptions(args, valued);
  const folder = given("t", "target-directory");
  const sources = folder === undefined ? operands.slice(0, -1) : operands;
  const target = folder ?? operands.at(-1);
  if (target === undefined || sources.length === 0 || (program === "rsync" && has("n", "dry-run"))) return {};
  const isFolder = folder !== undefined || sources.length > 1 || existsSync(`${resolvePath(cwd, target)}/`);
  const inside = sources.map((source) => `${target}/${posix.basename(source)}`);
  const remove = program === "mv" ? sources : [];
  return isFolder || target.endsWith("/") ? { "copy-in": inside, remove } : { replace: [target], remove };
}

function editedInPlace({ program, args }: Invocation): readonly string[] {
  // The suffix of a backup is glued to `-i`, or on macOS follows it, most often empty.
  const plain = args.filter(Boolean).map((arg) => arg.replace(/^(-[a-zE0-9]*i)\W.*/, "$1"));
  const valued = program === "perl" ? "e E M I" : "e f expression file";
  const { has, operands } = readOptions(plain, valued);
  return has("i", "in-place") ? operands.slice(has(...valued.split(" ")) ? 0 : 1) : [];
}

function touchedBy(invocation: Invocation): Touched {
  const { program, args } = invocation;
  const download = (names: string): Touched => ({
    replace: [readOptions(args, `${names} X H d u`).valueOf(...names.split(" ")) ?? []].flat(),
  });
  if (/^(?:tee|sponge|touch|truncate)$/.test(program)) return { write: readOptions(args, "r s d t").operands };
  if (/^(?:cp|mv|ln|install|rsync)$/.test(program)) return copied(invocation);
  if (/^(?:g?sed|perl)$/.test(program)) return { replace: editedInPlace(invocation) };
  if (/^g?awk$/.test(program) && args.includes("inplace"))
    return { replace: readOptions(args, "i v F").operands.slice(1) };
  if (/^(?:rm|unlink|shred)$/.test(program)) return { remove: readOptions(args).operands };
  if (program === "find" && args.includes("-delete")) return { remove: foundBy(args) };
  if (program === "dd") return { replace: args.flatMap((arg) => (arg.startsWith("of=") ? arg.slice(3) : [])) };
  if (program === "curl") return download("o output");
  return program === "wget" ? download("O output-document") : {};
}

/** The files on this machine that a command would change, as far as its words say. */
export function changesBy(invocation: Invocation): Change[] {
  if (invocation.isRemote) return [];
  const { write = [], ...others } = touchedBy(invocation);
  return Object.entries({ write: [...invocation.outputs, ...write], ...others }).flatMap(([kind, files]) =>
    files.map((given) => changeTo(invocation.cwd, given, kind as Change["kind"])),
  );
}
