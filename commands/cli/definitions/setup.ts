import type { Command } from "commander";

export function defineSetupCommands(_program: Command): void {}
