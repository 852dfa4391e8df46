import { Document, isScalar, parseDocument, stringify, visit } from "yaml";

// The library writes these as they are, but the server's reader refuses them or takes them for line breaks.
const UNPRINTABLE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Writes plain data as YAML that a reader of version 1.1 or 1.2 takes back unchanged. */
export function toYaml(data: object): string {
  const document = new Document(data, { compat: "yaml-1.1", aliasDuplicateObjects: false });
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.every(isScalar);
    },
    Scalar(_, scalar) {
      // The library would leave "?a" and ":a" bare in a list, where the server reads them as keys.
      if (typeof scalar.value === "string" && /[^\w ./-]/.test(scalar.value)) scalar.type = "QUOTE_DOUBLE";
    },
  });
  // Text that needs quotes is written as JSON writes it, on one line.
  const options = { blockQuote: false, doubleQuotedAsJSON: true, singleQuote: false, lineWidth: 0 };
  return document.toString({ ...options, flowCollectionPadding: false }).replace(UNPRINTABLE, escaped);
}

type Mapping = Record<string, unknown>;

/** Reads what a user typed as a mapping, or says what is wrong with it. No text is an empty mapping. */
export function readMapping(text: string): { mapping: Mapping; fault?: string } {
  const refuse = (fault: string) => ({ mapping: {}, fault });
  const document = parseDocument(text, { stringKeys: true });
  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    const line = error.linePos?.[0].line ?? 1;
    if (error.code === "NON_STRING_KEY")
      return refuse(`Line ${line}: put a text that starts with { in quotes.`);
    return refuse(`Line ${line}: ${error.message.split(/ at line \d/)[0]}.`);
  }
  try {
    const mapping = JSON.parse(JSON.stringify(document.toJS() ?? {}));
    if (typeof mapping === "object" && !Array.isArray(mapping)) return { mapping };
    return refuse("Write one “name: value” to a line.");
  } catch {
    return refuse("A * points nowhere, or at itself. Put a text that starts with * in quotes.");
  }
}

/** Writes a mapping for a user to edit: texts of several lines as blocks, unless a text box would alter them. */
export function writeMapping(mapping: Mapping | null | undefined): string {
  if (!mapping || Object.keys(mapping).length === 0) return "";
  const text = stringify(mapping, { lineWidth: 0, aliasDuplicateObjects: false });
  const back = readMapping(text.replaceAll("\r", "\n")).mapping;
  return JSON.stringify(back) === JSON.stringify(mapping) ? text : toYaml(mapping);
}
