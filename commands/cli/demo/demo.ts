import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { auditLibrary } from "../../../analyzer/health/audit.ts";
import { AMENDMENTS } from "../../../data-schema/ledger/amendments.ts";
import { openLedger } from "../../../data-schema/ledger/ledger.ts";
import { FORMAT_VERSION } from "../../../data-schema/ledger/stream.ts";
import type { Places } from "../../../data-schema/places.ts";
import { shortName } from "../../../data-schema/skill-name.ts";
import { exitOnSignals } from "../signals.ts";
import { refreshWorkspace, type Workspace } from "../workspace.ts";
import { HOOKS } from "./hooks.ts";
import { demoSessions, startOfDemoDay } from "./sessions.ts";
import { type DemoSkill, type Era, SKILLS } from "./story.ts";

function writeFile(file: string, content: string, time?: number): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
  if (time !== undefined) fs.utimesSync(file, time / 1000, time / 1000);
}

/** Records an edit as `amend` would have on that day, answering the errors that recurred until then. */
async function recordAmendment(
  { ledger, library }: Workspace,
  name: string,
  reason: string,
  time: number,
): Promise<void> {
  const skill = library.skills.find((each) => each.name === name);
  const [from, to] = skill?.versions.slice(-2).map(({ version }) => version) ?? [];
  if (!skill || !to) return;
  const earlier = { ...skill, runs: skill.runs.filter((run) => run.time < time) };
  const findings = auditLibrary({ ...library, skills: [earlier] })
    .findings.filter(({ kind }) => kind === "recurring-error")
    .map(({ kind, subject, recurrence }) => ({ kind, subject, recurrence }));
  const ts = new Date(time).toISOString();
  await ledger.commit(AMENDMENTS, [
    {
      v: FORMAT_VERSION,
      id: `demo-${name}`,
      ts,
      key: skill.key,
      skill: name,
      action: "amend",
      from,
      to,
      reason,
      findings,
    },
  ]);
}

/** Lays out a home with skills and a month of transcripts, in a temporary folder that goes when the process ends. */
export async function createDemo(now: number): Promise<Pick<Workspace, "places" | "cwd">> {
  const userHome = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "skillops-demo-")));
  process.on("exit", () => fs.rmSync(userHome, { recursive: true, force: true, maxRetries: 3 }));
  exitOnSignals();
  const places: Places = {
    userHome,
    hostConfig: path.join(userHome, ".claude"),
    data: path.join(userHome, ".skillops"),
  };
  const cwd = path.join(userHome, "shop");
  const plugin = path.join(places.hostConfig, "plugins", "cache", "demo", "toolkit", "1.0.0");
  const roots = { user: places.hostConfig, project: path.join(cwd, ".claude"), plugin };
  const folderOf = (skill: DemoSkill): string => path.join(roots[skill.scope], "skills", shortName(skill.name));
  const writeEra = (skill: DemoSkill, { body, fromDay }: Era): void => {
    const text = `---\nname: ${shortName(skill.name)}\ndescription: ${skill.description}\n---\n${body}`;
    for (const [file, content] of Object.entries({ "SKILL.md": text, ...skill.extraFiles })) {
      writeFile(path.join(folderOf(skill), file), content, startOfDemoDay(fromDay, now));
    }
  };

  const installed = {
    version: 2,
    plugins: { "toolkit@demo": [{ scope: "user", installPath: plugin, version: "1.0.0" }] },
  };
  writeFile(path.join(places.hostConfig, "plugins", "installed_plugins.json"), JSON.stringify(installed));
  writeFile(
    path.join(places.hostConfig, "settings.json"),
    JSON.stringify({ enabledPlugins: { "toolkit@demo": true }, hooks: HOOKS }),
  );
  for (const session of demoSessions(cwd, folderOf, now))
    writeFile(path.join(places.hostConfig, session.file), String(session));

  // The observer sees each text in turn, as it would have over the month.
  const opened = { options: { quiet: true }, places, ledger: openLedger(places), cwd };
  for (const skill of SKILLS) writeEra(skill, skill.eras[0] as Era);
  await refreshWorkspace(opened);
  const changes = SKILLS.flatMap((skill) => skill.eras.slice(1).map((era) => ({ skill, era })));
  for (const { skill, era } of changes) writeEra(skill, era);
  const workspace = await refreshWorkspace(opened);
  for (const { skill, era } of changes) {
    if (era.reason) await recordAmendment(workspace, skill.name, era.reason, startOfDemoDay(era.fromDay, now));
  }
  return { places, cwd };
}
