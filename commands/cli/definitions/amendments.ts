import type { Command } from "commander";
import { defineEvaluateCommand } from "./evaluate.ts";
import { readsHistory } from "./history-options.ts";

const changesSkill = (command: Command): Command =>
  readsHistory(command)
    .option("-y, --yes", "do not ask first")
    .option("--dry-run", "show the change without making it");

export function defineAmendmentCommands(program: Command): void {
  changesSkill(program.command("amend"))
    .description("back a skill up and change it")
    .argument("<skill>")
    .argument("[proposal]", "an id from `skillops improve`")
    .option("--from <path>", "a new SKILL.md, or a folder with all of the skill's files")
    .option("--reason <text>", "why, for the history; goes with --from")
    .action(async (skill, id, options) => (await import("../changes/amend.ts")).amend(skill, id, options));

  defineEvaluateCommand(program);

  readsHistory(program.command("history"))
    .description("list a skill's versions")
    .argument("<skill>")
    .action(async (skill, options) => (await import("../changes/history.ts")).history(skill, options));

  readsHistory(program.command("diff"))
    .description("compare two versions of a skill, or show a proposal")
    .argument("<skill>")
    .argument("[a]", "a version's number or hash, or a proposal's id (default: the previous version)")
    .argument("[b]", "another version (default: the current one)")
    .action(async (skill, a, b, options) => (await import("../changes/diff.ts")).diff(skill, a, b, options));

  changesSkill(program.command("rollback"))
    .description("restore an earlier version of a skill, byte for byte")
    .argument("<skill>")
    .argument("[version]", "a number or hash from `skillops history` (default: the previous version)")
    .action(async (skill, version, options) =>
      (await import("../changes/rollback.ts")).rollback(skill, version, options),
    );
}
