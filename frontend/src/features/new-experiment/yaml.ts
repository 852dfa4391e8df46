import { Document, isScalar, visit } from "yaml";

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
