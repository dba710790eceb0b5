import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { SLASH_COMMANDS } from "../../../commands/cli/slash/table.ts";
import { fire, typed } from "../../observers/hooks/fire.ts";
import { ledgerLines } from "../../support/ledger-lines.ts";
import { DIST, readFiles, sandbox, skillMd } from "../../support/sandbox.ts";

const COMMANDS = path.join(DIST, "../commands");
const GREET = { ".claude/skills/greet/SKILL.md": skillMd("greet") };
const notes = (box) => ledgerLines(box.data, "feedback.jsonl").map(({ note }) => note);

test.each(fs.readdirSync(COMMANDS).filter((file) => file.endsWith(".md")))(
  "%s needs no prefix, stays out of the listing, pre-allows only the slash entry and keeps arguments out of the shell",
  (file) => {
    const text = fs.readFileSync(path.join(COMMANDS, file), "utf8");
    expect(text.split(/\r?\n/)).toEqual(
      expect.arrayContaining([
        `name: ${path.basename(file, ".md")}`,
        "disable-model-invocation: true",
        'allowed-tools: Bash(node "${CLAUDE_PLUGIN_ROOT}/dist/skillops.cjs" slash *)',
      ]),
    );
    expect(text).not.toMatch(/!`[^`]*\$(?:ARGUMENTS|\d)|```!/);
  },
);

test("no text makes the slash entry run a command that changes a skill or the install", () => {
  const changing = ["amend", "rollback", "install", "uninstall", "guard", "tui"];
  const text = fc.array(fc.oneof(fc.constantFrom(...changing, "--yes", "--"), fc.string())).map((w) => w.join(" "));
  fc.assert(
    fc.property(fc.constantFrom(...SLASH_COMMANDS.values()), text, (commandLine, typedText) => {
      expect(changing).not.toContain(commandLine(typedText)[0]);
    }),
    { seed: 1 },
  );
  expect(sandbox().run(["slash", "install"], { input: "--yes" }).stdout).toContain("there is no /install");
});

test("the arguments that the hook left are used once and then deleted", async () => {
  const box = sandbox(GREET);
  const note = '--it\'s "$(odd)";\nEOF\n```';
  await fire(box, "slash-arguments", typed("skillops:skill-feedback", `greet bad ${note}`));
  const take = () => box.run(["slash", "skill-feedback", "--session", "s1"]);
  expect(take().stdout).not.toContain("did not arrive");
  expect(take().stdout).toContain("did not arrive");
  expect(notes(box)).toEqual([note]);
  expect(Object.keys(readFiles(box.data)).join()).not.toContain("arguments");
});

test.each([
  ["greet good", ["--", "greet", "good"]],
  ['"my skill" bad  "too slow"', ["--", "my skill", "bad", "too slow"]],
  ["greet bad it's slow --run toolu_1", ["--run=toolu_1", "--", "greet", "bad", "it's slow"]],
  ["", ["--"]],
])("/skill-feedback %s", (text, expected) => {
  expect(SLASH_COMMANDS.get("skill-feedback")(text)).toEqual(["feedback", ...expected]);
});

test.each([
  ["audit-skills", "--sinse 7d", "--sinse"],
  ["skill-feedback", "greet", "missing"],
  ["skill-feedback", `greet bad ${"x".repeat(30_000)}`, "Shorten"],
])("a mistake in /%s is printed with exit 0 (%#)", (command, input, message) => {
  expect(sandbox(GREET).run(["slash", command], { input })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(message),
  });
});
