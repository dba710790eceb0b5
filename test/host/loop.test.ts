import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { readFiles, skillMd } from "../support/sandbox.ts";
import { startInstalledHost } from "./harness/host.ts";
import { bash, tool } from "./harness/model.ts";

const FILE = ".claude/skills/notes/SKILL.md";
const BROKEN = skillMd("notes", "List the changes with `ls --since-tag`.");
/** Each part of this stops Claude Code's permission check if it comes through the shell. */
const AWKWARD = 'it\'s {"a": 1} \\ ${HOME} ~[x] $(touch made) é😀\u00a0\nEOF\n```';

/** A turn that runs the command which the slash command's text gives for `step`, with its blanks filled in. */
const following =
  (step, ...values) =>
  ({ prompt, body }) => {
    const command = new RegExp(`node "[^"]+" ${step}.*`, "g");
    const given = values.map((value) => (typeof value === "string" ? value : value.exec(JSON.stringify(body))?.[1]));
    return bash(
      prompt
        .match(command)
        .at(-1)
        .replace(/<[^>]+>/g, () => given.shift()),
    );
  };

/** What a model does with /improve-skill: it writes its edits, stages them, and asks to apply them. */
const improving = (text) => [
  ({ prompt }) => {
    const { findings } = JSON.parse(/<evidence>\n([\s\S]*)<\/evidence>/.exec(prompt)[1]);
    const edits = [{ old: "`ls --since-tag`", new: text, evidence: [findings[0].id] }];
    const content = JSON.stringify({ skill: "notes", reason: "ls has no such option", edits });
    return tool("Write", { file_path: /The edits file: (.*)/.exec(prompt)[1], content });
  },
  following("slash stage-edits"),
  following("amend", "notes", /Proposal (p\w{7})/),
];

async function failingHost(runs) {
  const host = await startInstalledHost({
    [FILE]: BROKEN,
    ".claude/settings.json": { permissions: { allow: ["Bash(ls *)"] } },
  });
  for (let run = 0; run < runs; run++) await host.print("/notes", [bash("ls --since-tag"), "That failed."]);
  return host;
}

test("a skill fails, is flagged, amended with approval, found IMPROVED, and rolled back with approval", async () => {
  const host = await failingHost(8);
  expect((await host.json("audit")).findings).toMatchObject([{ kind: "recurring-error", skill: "notes" }]);

  const terminal = await host.terminal(["--permission-mode", "default"]);
  await terminal.submit("/improve-skill notes", [...improving("`ls -t`"), "Amended it."]);
  await terminal.shows(/amend notes[\s\S]*Do you want to proceed/);
  expect(host.read(FILE)).toBe(BROKEN);
  await terminal.press("Enter");
  await terminal.shows(/Amended it/);
  expect(host.read(FILE)).toBe(BROKEN.replace("--since-tag", "-t"));

  for (let run = 0; run < 8; run++) expect((await host.print("/notes", [bash("ls -t")])).prompt).toContain("`ls -t`");
  expect((await host.json("evaluate", "notes")).evaluations).toMatchObject([
    { verdict: "IMPROVED", source: "amendment", findings: [{ kind: "recurring-error", status: "not-recurred" }] },
  ]);

  await terminal.submit("/skill-rollback notes", [
    following("rollback", "notes", /rollback notes (\w{12})/),
    "Restored it.",
  ]);
  await terminal.shows(/rollback notes \w{12}[\s\S]*Do you want to proceed/);
  expect(host.read(FILE)).not.toBe(BROKEN);
  await terminal.press("Enter");
  await terminal.shows(/Restored it/);
  expect(host.read(FILE)).toBe(BROKEN);
});

test("any text is staged without a prompt, and nothing is applied without one", async () => {
  const host = await failingHost(2);
  const direct = tool("Write", { file_path: path.join(host.home, FILE), content: "Overwritten." });
  await host.print("/improve-skill notes", [...improving(AWKWARD), direct]);
  await host.print("/skill-rollback notes --yes");

  const [proposal] = (await host.json("improve", "notes")).proposals;
  expect(proposal.diff).toContain(AWKWARD.replaceAll("\n", "\n+"));
  expect([host.read(FILE), host.ledger("amendments.jsonl"), host.has("project/made")]).toEqual([BROKEN, [], false]);
  expect(readFiles(path.join(host.data, "cache/edits"))).toEqual({});
});

test("--draft and --review ask the real claude, which attaches no file and leaves no transcript", async () => {
  const host = await failingHost(2);
  host.write({ [FILE]: `${BROKEN}See @private.txt\n`, "project/private.txt": "not for the model" });
  fs.symlinkSync(process.env.SKILLOPS_TEST_CLAUDE, path.join(host.home, "bin/claude"));
  const { findings } = (await host.json("improve", "notes")).evidence;
  const edits = [{ old: "--since-tag", new: "-t", evidence: [findings[0].id] }];
  const transcripts = () => Object.keys(readFiles(path.join(host.config, "projects")));
  const before = transcripts();

  host.model.requests = [];
  host.model.threads = {
    "<evidence>": [tool("StructuredOutput", { reason: "ls has no such option", edits })],
    "<change>": [tool("StructuredOutput", { approved: true, comment: "Sound." })],
  };
  const { proposals } = await host.json("improve", "notes", "--draft", "--review");
  expect(proposals).toMatchObject([{ author: "model", review: { approved: true } }]);
  expect(JSON.stringify(host.model.requests)).not.toContain("not for the model");
  expect(transcripts()).toEqual(before);

  host.model.threads = { "<evidence>": Array(50).fill({ status: 400 }) };
  expect(await host.skillops("improve", "notes", "--draft")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("400"),
  });
});

test("the documented ask rules bring the prompt back where every command is allowed", async () => {
  const host = await failingHost(2);
  const ask = ["Bash(*skillops* amend *)", "Bash(*skillops* rollback *)"];
  host.write({ ".claude/settings.json": { permissions: { allow: ["Bash"], ask } } });
  await host.print("/improve-skill notes", improving("`ls -t`"));
  expect([host.read(FILE), (await host.json("improve", "notes")).proposals.length]).toEqual([BROKEN, 1]);
});
