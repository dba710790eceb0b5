// Draws a captured screen as SVG. Lines and blocks are shapes, as in a terminal, so they join up in any font.
import stringWidth from "string-width";

const [CELL, ROW, MARGIN] = [8.4, 18, 16];
const FONTS = "ui-monospace,'JetBrains Mono',Menlo,Consolas,'DejaVu Sans Mono',monospace";

const THEMES = {
  dark: { back: "#15181e", fore: "#d5dae2", 31: "#f0737a", 32: "#7fcf8f", 33: "#e5c07b", 36: "#5fb8cf" },
  light: { back: "#ffffff", fore: "#24292f", 31: "#cf222e", 32: "#116329", 33: "#9a6700", 36: "#1b7c83" },
};

/** The sides of its cell that each line-drawing character reaches. */
const ARMS = { "─": "lr", "│": "ud", "├": "udr", "┤": "udl", "┴": "lru", "└": "ur", "┘": "ul" };
const CURVES = { "╭": "dr", "╮": "dl", "╰": "ur", "╯": "ul" };
const EIGHTHS = "▁▂▃▄▅▆▇█";

function restyled(style, code) {
  if (code === 0) return {};
  if (code >= 30 && code <= 39) return { ...style, colour: code };
  const changes = {
    1: { bold: true },
    2: { dim: true },
    7: { inverse: true },
    22: { bold: false, dim: false },
    27: { inverse: false },
  };
  return { ...style, ...changes[code] };
}

function* cellsOf(capture) {
  let style = {};
  for (const [row, line] of capture.split("\n").entries()) {
    let column = 0;
    // biome-ignore lint/suspicious/noControlCharactersInRegex: a style code starts with one
    for (const [text, codes] of line.matchAll(/\u001b\[([\d;]*)m|./gu)) {
      if (codes === undefined) yield { text, x: MARGIN + column * CELL, y: MARGIN + row * ROW, ...style };
      else style = codes.split(";").map(Number).reduce(restyled, style);
      column += codes === undefined ? stringWidth(text) : 0;
    }
  }
}

const round = (value) => Number(value.toFixed(1));
const box = (x, y, width, height) => `M${round(x)} ${round(y)}h${round(width)}v${round(height)}h${round(-width)}z`;

function strokeOf({ text, x, y }) {
  const at = (across, down) => `${round(x + across * CELL)} ${y + down * ROW}`;
  const [centre, ends] = [at(0.5, 0.5), { l: at(0, 0.5), r: at(1, 0.5), u: at(0.5, 0), d: at(0.5, 1) }];
  if (text === "┊") return `M${at(0.5, 0)}v3m0 3v3m0 3v3`;
  if (text in CURVES) return `M${ends[CURVES[text][0]]}Q${centre} ${ends[CURVES[text][1]]}`;
  const arms = ARMS[text] ?? "";
  return (
    (arms.length === 2 ? `M${ends[arms[0]]}L${centre} ${ends[arms[1]]}` : "") ||
    [...arms].map((arm) => `M${centre}L${ends[arm]}`).join("")
  );
}

function fillOf({ text, x, y, inverse }) {
  const height = ((EIGHTHS.indexOf(text) + 1) * ROW) / 8;
  if (inverse || text === "▌") return box(x, y, inverse ? CELL + 0.2 : CELL / 2, ROW);
  return height > 0 ? box(x, y + ROW - height, CELL + 0.2, height) : "";
}

export function pictureOf(capture, { columns, rows }, theme = THEMES.dark) {
  const [paths, texts] = [new Map(), []];
  const addPath = (look, path) => path && paths.set(look, (paths.get(look) ?? "") + path);
  for (const cell of cellsOf(capture)) {
    const [colour, opacity] = [theme[cell.colour] ?? theme.fore, cell.dim ? ' opacity=".55"' : ""];
    const [stroke, fill] = [strokeOf(cell), fillOf(cell)];
    addPath(`fill="none" stroke="${colour}"${opacity}`, stroke);
    addPath(`fill="${colour}"${opacity}`, fill);
    if (cell.text === " " || stroke || (fill && !cell.inverse)) continue;
    const look = `fill="${cell.inverse ? theme.back : colour}"${opacity}${cell.bold ? ' font-weight="bold"' : ""}`;
    const last = texts.at(-1);
    const isNext = last?.look === look && last.y === cell.y && Math.abs(last.x + last.cells * CELL - cell.x) < 1;
    const text = cell.text.replace(/[<&]/, (character) => `&#${character.charCodeAt(0)};`);
    if (isNext) Object.assign(last, { text: last.text + text, cells: last.cells + stringWidth(cell.text) });
    else texts.push({ ...cell, look, text, cells: stringWidth(cell.text) });
  }
  const [width, height] = [round(columns * CELL + 2 * MARGIN), rows * ROW + 2 * MARGIN];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="${FONTS}" font-size="14">`,
    "<title>The skillops dashboard</title>",
    `<rect width="100%" height="100%" rx="8" fill="${theme.back}"/>`,
    ...[...paths].map(([look, path]) => `<path ${look} d="${path}"/>`),
    ...texts.map(
      ({ x, y, cells, look, text }) =>
        `<text x="${round(x)}" y="${y + 14}" textLength="${round(cells * CELL)}" ${look}>${text}</text>`,
    ),
    "</svg>\n",
  ].join("\n");
}
