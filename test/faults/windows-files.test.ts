import { expect, test } from "vitest";
import { sandbox, skillMd } from "../support/sandbox.ts";

/** What the commands say of a home whose files were saved by `save`, with `slash` between folders. */
function answers(save, slash) {
  const hooks = { Stop: [{ hooks: [{ type: "command", command: "notify" }] }] };
  const json = (value) => JSON.stringify(value, null, 2);
  const files = {
    ".claude/skills/a/SKILL.md": skillMd(
      "a",
      `See [it](docs${slash}here.md), [that](docs${slash}gone.md).\n\n\`awk '{print $1}'\``,
    ),
    ".claude/skills/a/docs/here.md": "Here.\n",
    ".claude/skills/b/SKILL.md": '---\ndescription: "b" and more\n---\nHi.\n',
    ".claude/commands/c.md": skillMd("c"),
    ".claude/settings.json": json({ hooks }),
    ".skillops/config.json": json({ guards: { "protected-paths": { enabled: true, paths: [`keys${slash}*.pem`] } } }),
    "project/cases.yaml": "cases:\n  - input: echo > keys/a.pem\n    expect: block\n",
  };
  const box = sandbox(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, save(text)])));
  const { skills, findings, skipped } = box.json("audit", "--all");
  return {
    skills: skills.map(({ name }) => name),
    findings: findings.map(({ kind, skill, line, subject }) => [kind, skill, line, subject]),
    skipped,
    hooks: box.json("hooks").hooks.map(({ command }) => command),
    passed: box.json("hooks", "test", "cases.yaml").passed,
    fixes: ["a", "b"].flatMap((name) => box.json("improve", name).proposals.map(({ reason }) => reason)),
  };
}

test("skills, settings and configuration with a BOM, CRLF and backslashes give the same results as clean ones", () => {
  const clean = answers(String, "/");
  expect([clean.findings.length, clean.hooks, clean.passed, clean.fixes.length]).toEqual([3, ["notify"], 1, 2]);
  expect(answers((text) => `\ufeff${text.replaceAll("\n", "\r\n")}`, "\\")).toEqual(clean);
});
