import { type Dirent, existsSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";
import { changesOf } from "./changes-of.ts";
import { block, firstOf, type Guard, textIn } from "./guard.ts";
import { pathInProject, UNKNOWN } from "./paths.ts";
import { verdictOf } from "./patterns.ts";

const SOURCE = /\.(?:[cm]?[jt]s|[jt]sx|vue|svelte|py|rb|go|rs|java|kt|scala|swift|cs|php|ex|dart|c|cc|cpp)$/;
const TEST_FOLDER = /^(?:tests?|specs?|__tests__|e2e)$|\.Tests?$/i;
/** What marks a file's name as a test's. Without it, the name is that of what it tests. */
const TEST_MARK = /^test[_-]|(?:\.(?:unit|integration|e2e))?[._-](?:test|spec)s?$|(?<=[a-z\d])(?:Tests?|Spec)$/;
const OWN_TESTS = /#\[(?:cfg\(test\)|test)\]|import\.meta\.vitest/;
/** Code that holds no logic of its own to test, or is not part of the product. */
const EXEMPT_FOLDER =
  /^(?:\..*|migrations|scripts|docs|examples|fixtures|testdata|__mocks__|generated|vendor|node_modules|dist|build|tmp)$/;
const EXEMPT_STEM =
  /^(?:\.|(?:index|main|types|constants|__init__|__main__|conftest|setup|mod|lib|build|doc)$)|(?:\.(?:d|config|stories|generated|types|pb)|_pb2)$/;

const stemOf = (file: string): string => posix.parse(file).name;
const subjectOf = (file: string): string => stemOf(file).replace(TEST_MARK, "").replace(/[-_]/g, "").toLowerCase();
const foldersOf = (file: string): string[] => file.split("/").slice(0, -1);
const isTest = (file: string): boolean =>
  TEST_MARK.test(stemOf(file)) || foldersOf(file).some((name) => TEST_FOLDER.test(name));

const isExempt = (file: string): boolean =>
  EXEMPT_STEM.test(stemOf(file)) || foldersOf(file).some((name) => EXEMPT_FOLDER.test(name));

const entriesOf = (folder: string): Dirent[] =>
  existsSync(`${folder}/`) ? readdirSync(folder, { withFileTypes: true }) : [];

function* filesBelow(folder: string): Generator<string> {
  for (const entry of entriesOf(folder)) {
    if (!entry.isDirectory()) yield entry.name;
    else if (entry.name !== "node_modules") yield* filesBelow(join(folder, entry.name));
  }
}

/** The names of the tests beside a file, and in the test folders beside it and above it, nearest first. */
function* testsNear(top: string, file: string): Generator<string> {
  const folders = foldersOf(file);
  for (let depth = folders.length; depth >= 0; depth--) {
    const folder = join(top, ...folders.slice(0, depth));
    for (const entry of entriesOf(folder)) {
      if (entry.isDirectory() && TEST_FOLDER.test(entry.name)) yield* filesBelow(join(folder, entry.name));
      else if (isTest(entry.name)) yield entry.name;
    }
  }
}

function usualTestOf(file: string): string {
  const { name, ext } = posix.parse(file);
  if (ext === ".py") return `test_${name}.py`;
  if (/^\.(?:java|kt|scala|swift|cs|php)$/.test(ext)) return `${name}Test${ext}`;
  return /^\.(?:go|rb|rs|ex|dart|c|cc|cpp)$/.test(ext) ? `${name}_test${ext}` : `${name}.test${ext}`;
}

export const guard: Guard = (occasion, { exempt = [] }) => {
  const { input, top } = occasion;
  const created = changesOf(occasion).flatMap(({ file, kind }) => {
    const isNewSource = kind === "write" && SOURCE.test(file) && !file.includes(UNKNOWN) && !existsSync(file);
    return (isNewSource ? pathInProject(occasion, file) : undefined) ?? [];
  });
  if (created.length === 0 || OWN_TESTS.test(textIn(input.content ?? input.command) ?? "")) return undefined;
  const exempted = verdictOf(exempt);
  const untested = created.find((file) => {
    if (isTest(file) || (exempted(file) ?? isExempt(file)) || file.includes("*")) return false;
    const testsIt = (test: string): true | undefined => subjectOf(test) === subjectOf(file) || undefined;
    return !firstOf(created.filter(isTest), testsIt) && !firstOf(testsNear(top, file), testsIt);
  });
  if (untested === undefined) return undefined;
  return block(
    "no-test",
    `${JSON.stringify(untested)} is a new source file without a test. Write ${JSON.stringify(usualTestOf(untested))} ` +
      "first, beside it or in a test folder, and then create the file.",
  );
};
