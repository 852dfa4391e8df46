/** Writes plain data as YAML that any reader takes back unchanged. Undefined values are left out. */

const PLAIN = /^[A-Za-z_]([\w./ -]*[\w.])?$/;
const SPECIAL_WORD = /^(y|n|yes|no|on|off|true|false|null)$/i;
// JSON leaves these as they are, but YAML forbids them or reads them as line breaks.
const UNPRINTABLE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

function scalar(value: unknown): string {
  if (typeof value !== "string") return String(value ?? null);
  if (PLAIN.test(value) && !SPECIAL_WORD.test(value)) return value;
  return JSON.stringify(value).replace(
    UNPRINTABLE,
    (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

const isNested = (value: unknown): value is object => typeof value === "object" && value !== null;
const entriesOf = (value: object) => Object.entries(value).filter(([, each]) => each !== undefined);

function inline(value: unknown): string {
  if (!isNested(value)) return scalar(value);
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  const pairs = entriesOf(value).map(([key, each]) => `${scalar(key)}: ${inline(each)}`);
  return `{${pairs.join(", ")}}`;
}

export function toYaml(mapping: object, indent = ""): string {
  const lines = entriesOf(mapping).map(([key, value]) => {
    const head = `${indent}${scalar(key)}:`;
    if (Array.isArray(value) && value.some(isNested))
      return `${head}\n${value.map((each) => `${indent}  - ${inline(each)}\n`).join("")}`;
    if (isNested(value) && !Array.isArray(value) && entriesOf(value).length > 0)
      return `${head}\n${toYaml(value, `${indent}  `)}`;
    return `${head} ${inline(value)}\n`;
  });
  return lines.join("");
}
