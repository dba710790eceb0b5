import type { Command } from "commander";

export function defineGuardCommands(_program: Command): void {}
