import type { Command } from "commander";
import { readsHistory } from "./history-options.ts";

export function defineTrialCommands(program: Command): void {
  const trial = program.command("trial").description("show, adopt or stop a trial that `amend --trial` started");
  const deciding = (name: string): Command =>
    readsHistory(trial.command(name)).argument("<skill>").option("-y, --yes", "do not ask first");

  readsHistory(trial.command("show", { isDefault: true }))
    .description("compare the two arms of each skill's latest trial")
    .argument("[skill]")
    .action(async (skill, options) => (await import("../trial.ts")).showTrials(skill, options));
  deciding("adopt")
    .description("give every session the new text")
    .action(async (skill, options) => (await import("../trial.ts")).adopt(skill, options));
  deciding("stop")
    .description("give every session the old text")
    .action(async (skill, options) => (await import("../trial.ts")).stop(skill, options));

  // What the mod shows for /skill-health.
  program.command("pane", { hidden: true }).action(async () => (await import("../pane.ts")).pane());
}
