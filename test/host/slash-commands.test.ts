import { expect, test } from "vitest";
import { skillMd } from "../support/sandbox.ts";
import { startInstalledHost } from "./harness/host.ts";

const SKILLS = {
  ".claude/skills/greet/SKILL.md": skillMd("greet"),
  ".claude/skills/rotten/SKILL.md": skillMd("rotten", "Follow [the steps](moved-away.md)."),
};

test("/audit-skills delivers the report, and is itself neither listed nor audited", async () => {
  const host = await startInstalledHost(SKILLS);
  expect((await host.print("/audit-skills")).prompt).toContain("moved-away.md");
  expect((await host.print("/audit-skills greet")).prompt).not.toContain("moved-away.md");

  await host.print("hello");
  const request = JSON.stringify(host.model.requests[0].body);
  expect(request).toContain("The greet skill.");
  expect(request).not.toMatch(/audit-skills|skill-feedback/);
  const { skills } = await host.json("audit");
  expect(skills.map(({ name }) => name).sort()).toEqual(["greet", "rotten"]);
});

test("a note arrives as it was typed, whatever a shell would make of it", async () => {
  const host = await startInstalledHost(SKILLS);
  await host.print("/greet");
  const notes = [
    `it's "odd"; touch made && $(touch made) \`touch made\` * $HOME \\`,
    "first\nEOF\nEND_ARGS\ntouch made\nlast",
    "fenced ```!\ntouch made\n``` and !`touch made`, a != b!",
    '--json {"a": 1} $1 $ARGUMENTS ${CLAUDE_SESSION_ID} é😀',
  ];
  for (const note of notes) expect((await host.print(`/skill-feedback greet bad ${note}`)).status).toBe(0);
  expect(host.ledger("feedback.jsonl").map((record) => record.note)).toEqual(notes);
  expect(host.has("project/made")).toBe(false);
});

test("a mistake reaches the model as a message", async () => {
  const host = await startInstalledHost(SKILLS);
  expect((await host.print("/skill-feedback greet splendid")).prompt).toMatch(
    /<result>[\s\S]*splendid[\s\S]*<\/result>/,
  );
  expect(host.ledger("feedback.jsonl")).toEqual([]);
});

test("with hooks switched off the audit still runs, and says that it had no arguments", async () => {
  const host = await startInstalledHost({ ...SKILLS, ".claude/settings.json": { disableAllHooks: true } });
  expect((await host.print("/audit-skills greet")).prompt).toMatch(/without arguments[\s\S]*moved-away\.md/);
});
