import type { Command } from "commander";
import { readsHistory } from "./history-options.ts";

export function defineTuiCommand(program: Command): void {
  readsHistory(program.command("tui"))
    .description("open the live dashboard; in a pipe, print the audit")
    .action(async (options) => (await import("../tui.ts")).tui(options));
}
