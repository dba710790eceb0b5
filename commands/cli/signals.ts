import os from "node:os";

/** A signal ends a process without running its `exit` handlers, unless it is turned into an exit. */
export function exitOnSignals(): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.once(signal, () => process.exit(128 + os.constants.signals[signal]));
  }
}
