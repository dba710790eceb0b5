import type { Row } from "./backend.ts";
import { hooks } from "./screens/hooks.ts";
import { proposals } from "./screens/proposals.ts";
import { runs } from "./screens/runs.ts";
import type { Context, Screen } from "./screens/screen.ts";
import { skills } from "./screens/skills.ts";
import { summary } from "./screens/summary.ts";
import { trends } from "./screens/trends.ts";
import { verdicts } from "./screens/verdicts.ts";
import { versions } from "./screens/versions.ts";
import type { Position, State } from "./state.ts";

const LIBRARY_TABS: readonly Screen[] = [skills, verdicts, hooks, trends];
const SKILL_TABS: readonly Screen[] = [summary, runs, versions, proposals];

export const tabsOf = ({ skill, tab }: State): { readonly screens: readonly Screen[]; readonly current: number } =>
  skill ? { screens: SKILL_TABS, current: skill.tab } : { screens: LIBRARY_TABS, current: tab };

/** The current screen, with its list filtered and its selection found. */
export interface View {
  readonly context: Context;
  readonly screen: Screen;
  /** Names this list among all that keep a position. */
  readonly place: string;
  readonly position: Position;
  readonly rows: readonly Row[];
  /** Of the rows before filtering, so that typing a filter does not move the panes about. */
  readonly count: number;
  readonly index: number;
  readonly row: Row | undefined;
  readonly isLoading: boolean;
  /** What to say while there is no row. */
  readonly whyEmpty: string;
  /** The preview fills the window, and the keys that move scroll it. */
  readonly isPage: boolean;
}

export function viewOf(context: Context): View {
  const { state } = context;
  const { screens, current } = tabsOf(state);
  const screen = screens[current] ?? skills;
  const place = `${screen.name} ${state.skill?.key ?? ""}`;
  const position = state.positions[place] ?? { index: 0, filter: "" };
  const { value, error } = screen.list(context);
  const all = value?.rows ?? [];
  const wanted = position.filter.trim().toLowerCase();
  const rows = wanted ? all.filter((row) => (screen.keywords?.(row) ?? row.name).toLowerCase().includes(wanted)) : all;
  const found = rows.findIndex(({ id }) => id === position.id);
  const index = found >= 0 ? found : Math.max(0, Math.min(position.index, rows.length - 1));
  const whyEmpty =
    all.length > 0
      ? `Nothing matches "${position.filter}". Press \`Esc\` to clear the filter.`
      : (value?.whyEmpty ?? error ?? "Loading…");
  const row = rows[index];
  const isPage = !screen.columns || (state.isZoomed && row !== undefined);
  return {
    context,
    screen,
    place,
    position,
    rows,
    count: all.length,
    index,
    row,
    isLoading: !value && error === undefined,
    whyEmpty,
    isPage,
  };
}
