import { render } from "ink";
import { App } from "./app.tsx";
import type { Backend } from "./backend.ts";
import { Display } from "./terminal/display.ts";
import { loadLayoutEngine } from "./terminal/layout-engine.ts";

/** Takes over the terminal until the person quits, and gives it back however the process ends. */
export async function showDashboard(backend: Backend): Promise<void> {
  await loadLayoutEngine();
  const display = new Display(process.stdout, !process.env.NO_COLOR);
  process.on("exit", () => display.close());
  // In `debug` mode Ink hands over each whole frame at once: unthrottled, and even where CI is set.
  const app = render(<App backend={backend} />, {
    stdout: display as unknown as NodeJS.WriteStream,
    debug: true,
    patchConsole: false,
    isScreenReaderEnabled: false,
  });
  // Left to Node, a fault in a key's handler would be shown under the whole minified line that threw it.
  const crash = new Promise((_, fail) => process.once("uncaughtException", fail));
  try {
    await Promise.race([app.waitUntilExit(), backend.failure, crash]);
  } finally {
    display.close();
    app.unmount();
  }
}
