import { onTestFinished } from "vitest";
import { history } from "../support/history.ts";
import { startDashboard } from "./dashboard.ts";

export function open(box, args = [], options = {}) {
  const dashboard = startDashboard(args, { cwd: box.project, ...options, env: { ...box.env, ...options.env } });
  onTestFinished(dashboard.close);
  return dashboard;
}

/** `lint` works, and the person rejected a call in the one run of `deploy`. */
export function twoSkills() {
  const box = history();
  const [lint, deploy] = [box.install("lint"), box.install("deploy")];
  box.session((session) => session.typed("lint", lint).bash("npm run lint").say());
  box.session((session) => session.typed("deploy", deploy).reject("Bash", { command: "make ship" }, "staging first"));
  return { ...box, lint, deploy };
}
