import { timelineChart } from "./drawing/chart.ts";
import { table } from "./drawing/table.ts";
import { faint, type Line, paint, sentence, toned, wrapped } from "./drawing/text.ts";
import { skills } from "./screens/skills.ts";
import type { Size } from "./state.ts";
import type { View } from "./view.ts";

export interface Pane extends Size {
  readonly title: Line;
  readonly lines: readonly string[];
  /** For its bottom edge, unless it has to say there how far it is scrolled. */
  readonly footnote?: string;
  readonly isFocused?: boolean;
  /** It follows `State.scroll`. */
  readonly scrolls?: boolean;
}

export const SMALLEST: Size = { width: 60, height: 16 };
/** From this width on, the preview is beside the list and not under it. */
const WIDE = 150;
/** The borders of a list and its line of titles. */
const LIST_FRAME = 3;
const CHART_HEIGHT = 12;
const LEAST_FOR_AN_ASIDE = 8;

/** The room within a pane's border and padding. */
export const inside = ({ width, height }: Size): Size => ({ width: width - 4, height: height - 2 });

/** The room between the two lines of the header and the footer. */
export const bodyOf = ({ width, height }: Size): Size => ({ width, height: height - 3 });

export const lastScroll = (pane: Pane): number => Math.max(0, pane.lines.length - inside(pane).height);

/** A pane with nothing in it but a message, a little above its middle. */
export function messagePane(title: Line, message: string, size: Size): Pane {
  const { width, height } = inside(size);
  const textWidth = Math.min(width, 64, message.length);
  const lines = wrapped(paint(sentence(message)), textWidth).map((line) => " ".repeat((width - textWidth) / 2) + line);
  const above = Array<string>(Math.max(0, Math.floor((height - lines.length) * 0.4))).fill("");
  return { ...size, title, lines: [...above, ...lines] };
}

function listTitle({ screen, context, position: { filter } }: View): Line {
  const caption = screen.caption?.(context);
  return [
    toned("strong", screen.name),
    faint(caption ? `  ${caption}` : ""),
    toned("accent", filter && `  /${filter}`),
  ];
}

const listPane = (view: View, size: Size): Pane => ({
  ...size,
  title: listTitle(view),
  lines: table(view.screen.columns?.(view.context) ?? [], view.rows, view.index, inside(size)),
  footnote: `${view.index + 1} of ${view.rows.length}`,
  isFocused: true,
});

/** Where there is room, the list has the screen's aside below it, and the list of skills a chart above it. */
function listColumn(view: View, { width, height }: Size): Pane[] {
  const { screen, context, rows, count } = view;
  const timeline = screen === skills && height >= 3 * CHART_HEIGHT ? context.snapshot.timeline : undefined;
  const chart = { width, height: timeline ? CHART_HEIGHT : 0 };
  const spare = { width, height: height - chart.height - count - LIST_FRAME };
  const aside = spare.height >= LEAST_FOR_AN_ASIDE ? screen.aside : undefined;
  const lines = aside?.lines(rows, context, inside(spare)) ?? [];
  const below = aside && lines.some(Boolean) ? [{ ...spare, title: toned("strong", aside.title), lines }] : [];
  const list = listPane(view, { width, height: height - chart.height - (below[0]?.height ?? 0) });
  if (!timeline) return [list, ...below];
  const room = inside(chart);
  const title = toned("strong", "All skills");
  return [{ ...chart, title, lines: timelineChart(timeline, [], room.width, room.height) }, list, ...below];
}

/** The panes of the current screen, in the order in which they fill columns from the top left. */
export function layoutOf(view: View): Pane[] {
  const { screen, context, row, count, isPage } = view;
  const body = bodyOf(context.state.size);
  if (!row) return [messagePane(listTitle(view), view.whyEmpty, body)];
  const preview = (size: Size): Pane => ({
    ...size,
    title: screen.title(row),
    lines: screen.preview(row, context, inside(size)),
    isFocused: isPage,
    scrolls: true,
  });
  if (isPage) return [preview(body)];
  if (body.width >= WIDE) {
    const left = { ...body, width: Math.round(body.width * 0.54) };
    const right = preview({ ...body, width: body.width - left.width });
    return [...listColumn(view, left), right];
  }
  const height = Math.min(count + LIST_FRAME, Math.round(body.height * (screen === skills ? 0.66 : 0.5)));
  return [listPane(view, { ...body, height }), preview({ ...body, height: body.height - height })];
}
