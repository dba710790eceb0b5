// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what starts an escape code
const OTHER_CODE = /\u001b(?!\[[\d;]*m)|[\u0080-\u009f]/g;

/**
 * Disarms every escape code but a style. The build puts it in place of Ink's own check, which tokenises each line
 * twice for every frame, and lets hyperlinks and window titles through.
 */
export default function onlyStyles(text: string): string {
  return text.replace(OTHER_CODE, "");
}
