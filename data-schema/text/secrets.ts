const REMOVED = "[secret]";
const SECRET_NAME =
  "(?:secret|token|passw(?:or)?d|passphrase|pwd|api[_-]?key|access[_-]?key|private[_-]?key|credentials?)";
const VALUE = String.raw`(?:"[^"\n]*"|'[^'\n]*'|[^\s"']+)`;

/** In each, the first group is context that stays and the rest of the match is the secret. */
const SECRETS: readonly RegExp[] = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g,
  /(:\/\/)[^\s/@]+(?=@)/g,
  /(\b(?:authorization|cookie)["']?\s?[:=]\s?["']?)[^\n"']+/gi,
  /(\bbearer )[\w.~+/=-]{6,}/gi,
  new RegExp(`((?:${SECRET_NAME}|[_-]key|[_-]pass|[?&](?:key|sig))["']? ?[:=] ?)${VALUE}`, "gi"),
  new RegExp(String.raw`(--[\w-]{0,30}${SECRET_NAME} +)(?!-)${VALUE}`, "gi"),
  new RegExp(String.raw`(\b(?:password|passphrase|secret|api key|token) (?:is|was) )${VALUE}`, "gi"),
  /((?:^|\s)(?:-u|--user) ?["']?[^\s:"']{1,64}:)[^\s"']+/g,
  /(\b(?:mysql\w*|mariadb|sshpass)\b[^\n|;&]{0,200}? -p ?)[^\s-]\S*/g,
  /()\b(?:[spr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|pypi-|hf_|AKIA|ASIA|AIza|ya29\.|eyJ)[\w.+/=-]{12,}/g,
];

/** A long unbroken mix of letters and digits is a key, or an id that no reader needs. */
const looksRandom = (word: string): boolean =>
  word.split(/[-_]/).some((part) => part.length >= 12 && /\d[a-z]|[a-z]\d+[a-z]/i.test(part)) ||
  (/secret|passw|token|canary/i.test(word) && /\d/.test(word));

/**
 * Removes what has the shape or the context of a secret. It is for text that is shown or sent on request;
 * what goes into the ledger is built from an allow-list instead.
 */
export function withoutSecrets(text: string): string {
  return SECRETS.reduce((result, secret) => result.replace(secret, `$1${REMOVED}`), text).replace(
    /[\w+-]{12,}/g,
    (word) => (looksRandom(word) ? REMOVED : word),
  );
}
