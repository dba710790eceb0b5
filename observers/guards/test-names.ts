import { posix } from "node:path";

export const SOURCE = /\.(?:[cm]?[jt]s|[jt]sx|vue|svelte|py|rb|go|rs|java|kt|scala|swift|cs|php|ex|dart|c|cc|cpp)$/;
/** Languages that are not guarded, but that tests of the others are written in. */
const ONLY_FOR_TESTS = /\.(?:exs|groovy|kts|cxx|mm?|fs|phpt|feature|bats|sh)$/;
/** What marks a file's name as a test's. Without it, the name is that of what it tests. */
const TEST_MARK =
  /^(?:tests?$|test[_-]|Test(?=[A-Z]))|(?:\.(?:unit|integration|e2e))?[._-](?:(?:test|spec)(?:s|-d)?|unittest)$|\.(?:cy|e2e)$|(?<=[a-z\d])(?:(?:Integration)?Tests?|TestCase|Spec|IT)$/;

const stemOf = (file: string): string => posix.parse(file).name;

export const foldersOf = (file: string): string[] => file.split("/").slice(0, -1);

/** Also Gradle's `androidTest`, Xcode's `AppUITests`, .NET's `Shop.Tests` and Flutter's `integration_test`. */
export const isTestFolder = (name: string): boolean =>
  /^(?:specs?|__tests?__|e2e|cypress|testFixtures)$|(?:^|[._-])tests?$/i.test(name) || /[A-Za-z]Tests?$/.test(name);

export const isTest = (file: string): boolean => TEST_MARK.test(stemOf(file)) || foldersOf(file).some(isTestFolder);

/** Data and notes among the tests test nothing. */
export const isCode = (file: string): boolean => SOURCE.test(file) || ONLY_FOR_TESTS.test(file);

/** What a file and its test have in common. */
export const subjectOf = (file: string): string =>
  stemOf(file).replace(TEST_MARK, "").replace(/[-_]/g, "").toLowerCase();

export function usualTestOf(file: string): string {
  const { name, ext } = posix.parse(file);
  if (ext === ".py") return `test_${name}.py`;
  if (/^\.(?:java|kt|scala|swift|cs|php)$/.test(ext)) return `${name}Test${ext}`;
  return /^\.(?:go|rb|rs|ex|dart|c|cc|cpp)$/.test(ext) ? `${name}_test${ext}` : `${name}.test${ext}`;
}
