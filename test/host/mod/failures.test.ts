// Run by `claude plugin test`, in a copy of the installed plugin: see ../mod.test.ts.
import { expect, mock, test } from "claude-code/testing";

const FILE = "/plugins/kit/skills/lint/SKILL.md";
const BODY = "Run old-tool on $ARGUMENTS.\n";
const HEADING = "Base directory for this skill: /plugins/kit/skills/lint\n\n";
const UPSTREAM = `${HEADING}Run old-tool on src.\n`;
const PATCHED = `${HEADING}Run new-tool on src.\n`;
const overlay = { base: BODY, patched: BODY.replace("old", "new") };
const served = (entry) => JSON.stringify([{ scope: "plugin", name: "kit:lint", ...entry }]);

/** Stands in for the host beneath the mod. `files` replaces the sound ones, and `broken` names calls that fail. */
function beneath(on, { files = {}, broken = [], env = { SKILLOPS_HOME: "/data" } } = {}) {
  const disk = { [FILE]: `---\nname: lint\n---\n${BODY}`, "/data/served.json": served({ overlay }), ...files };
  const answer = (call, value) =>
    on(call, (_, event) => {
      const result = broken.includes(call) ? undefined : value(event);
      return result === undefined ? { deny: `${call} failed` } : { value: result };
    });
  mock.env(on, env);
  answer("fs.read", ({ path }) => disk[path]);
  answer("fs.exists", () => true);
  answer("fs.write", () => null);
  answer("session.id", () => "session-1");
  answer("session.cwd", () => "/project");
  on("skill.prompt", (_, { text }) => ({ text }));
  return answer;
}

const load = async ($, text = UPSTREAM) =>
  (await $.skill.prompt({ skill: "kit:lint", text, source: "plugin", frontmatter: {}, path: FILE })).text;

test("a sound overlay is delivered", async ($, on) => {
  beneath(on);
  expect(await load($)).toBe(PATCHED);
});

test("an overlay is delivered even if the sighting cannot be written", async ($, on) => {
  beneath(on, { broken: ["fs.write"] });
  expect(await load($)).toBe(PATCHED);
});

const FAULTS = {
  "the data folder is missing": { files: { "/data/served.json": undefined } },
  "there is no home folder": { env: {} },
  "the data is empty": { files: { "/data/served.json": "" } },
  "the data is cut off": { files: { "/data/served.json": served({ overlay }).slice(0, -9) } },
  "the data is not a list": { files: { "/data/served.json": "null" } },
  "the overlay lacks its text": { files: { "/data/served.json": served({ overlay: { base: BODY } }) } },
  "the overlay is not text": { files: { "/data/served.json": served({ overlay: { base: BODY, patched: 7 } }) } },
  "the trial lacks its text": { files: { "/data/served.json": served({ trial: { id: "t", base: BODY } }) } },
  "the skill's file is gone": { files: { [FILE]: undefined } },
  "the skill's file was edited after the host read it": { files: { [FILE]: `New start.\n\n${BODY}` } },
  "no file can be read": { broken: ["fs.read"] },
  "the session has no id": { broken: ["session.id"] },
};
for (const [fault, setup] of Object.entries(FAULTS)) {
  test(`the host's text is delivered when ${fault}`, async ($, on) => {
    beneath(on, setup);
    expect(await load($)).toBe(UPSTREAM);
  });
}

test("the host's text is delivered when an update conflicts", async ($, on) => {
  beneath(on, { files: { [FILE]: "Run other-tool on $ARGUMENTS.\n" } });
  expect(await load($, `${HEADING}Run other-tool on src.\n`)).toBe(`${HEADING}Run other-tool on src.\n`);
});

const REPORT = { exitCode: 0, stdout: "Skill health: 80/100\n", stderr: "" };

test("health is given as text, and no pane is left open, where the pane cannot be placed", async ($, on) => {
  const answer = beneath(on);
  const closed = [];
  answer("process.run", () => REPORT);
  answer("session.surfaces", () => ["terminal"]);
  answer("ui.open", () => ({ isPlaced: false, reason: "too narrow" }));
  answer("ui.close", ({ id }) => closed.push(id));
  expect((await $.command.run({ command: "skill-health" })).text).toBe("Skill health: 80/100");
  expect(closed).toEqual(["skill-health"]);
});

test("health says why when Node cannot be run", async ($, on) => {
  beneath(on)("process.run", () => undefined);
  expect((await $.command.run({ command: "skill-health" })).text).toContain("skillops doctor");
});
