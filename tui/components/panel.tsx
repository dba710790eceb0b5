import { Box, type BoxProps, Text } from "ink";
import { memo, type ReactNode } from "react";
import { fitted, type Line, paint, sentence, type Tone, toned, widthOf } from "../drawing/text.ts";
import { inside, lastScroll, type Pane } from "../layout.ts";
import cellWidth from "../terminal/cell-width.ts";

const NARROW = 64;

const Row = memo(({ text }: { readonly text: string }): ReactNode => <Text wrap="truncate">{text || " "}</Text>);

function sidesIn(tone: Tone): BoxProps["borderStyle"] {
  const side = paint(toned(tone, "│"));
  return { left: side, right: side, top: "", topLeft: "", topRight: "", bottom: "", bottomLeft: "", bottomRight: "" };
}
const SIDES = { accent: sidesIn("accent"), faint: sidesIn("faint") };

/** The top or the bottom of a border, with a label set into either end. */
function edge(corners: string, [left, right]: readonly [Line, Line], width: number, tone: Tone): string {
  const rule = (text: string): string => paint(toned(tone, text));
  const label = (line: Line, room: number): string =>
    widthOf(line) > 0 ? ` ${fitted(line, Math.min(widthOf(line), room - 2))} ` : "";
  const end = label(right, width - 4);
  const start = label(left, width - 5 - cellWidth(end));
  const between = "─".repeat(width - 4 - cellWidth(start + end));
  return rule(`${corners.charAt(0)}─`) + start + rule(between) + end + rule(`─${corners.charAt(1)}`);
}

interface PanelProps {
  readonly pane: Pane;
  readonly scroll: number;
  readonly warning: string | undefined;
}

export function Panel({ pane, scroll, warning = "" }: PanelProps): ReactNode {
  const { width, height, title, lines } = pane;
  const tone = pane.isFocused ? "accent" : "faint";
  const first = pane.scrolls ? Math.min(scroll, lastScroll(pane)) : 0;
  const shown = lines.slice(first, first + inside(pane).height);
  const below = lines.length - first - shown.length;
  const hidden = [first > 0 && `↑ ${first}`, below > 0 && `↓ ${below}${width < NARROW ? "" : " more"}`]
    .filter(Boolean)
    .join("  ");
  return (
    <Box flexDirection="column" width={width} height={height} flexShrink={0}>
      <Row text={edge("╭╮", [title, ""], width, tone)} />
      <Box
        // Ink brings back the top and the bottom of a border whose style changes.
        key={tone}
        flexDirection="column"
        height={height - 2}
        paddingX={1}
        borderStyle={SIDES[tone]}
        borderTop={false}
        borderBottom={false}
      >
        {shown.map((text, row) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a row of the screen has no identity but its position
          <Row key={row} text={text} />
        ))}
      </Box>
      <Row
        text={edge("╰╯", [sentence(warning, "warn"), toned("faint", hidden || (pane.footnote ?? ""))], width, tone)}
      />
    </Box>
  );
}
