import type { Command } from "commander";
import { readsHistory } from "./history-options.ts";

export function defineEvaluateCommand(program: Command): void {
  readsHistory(
    program
      .command("evaluate")
      .description("say whether a change to a skill helped")
      .argument("[skill]", "one skill, in full")
      .option("--all", "every change of version, not only the latest"),
  ).action(async (skill, options) => (await import("../evaluate.ts")).evaluate(skill, options));
}
