import Papa from "papaparse";

export type CsvRow = Record<string, string | number | boolean | null | undefined>;

/** Writes rows that only the browser has as CSV, in which no text runs as a formula. */
export function toCsv(rows: CsvRow[]): string {
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  const lines = [columns, ...rows.map((row) => columns.map((column) => row[column]))];
  const text = Papa.unparse(lines, {
    // The default pattern misses a formula behind leading space, and the full-width signs.
    escapeFormulae: /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/,
    // Some spreadsheets split on semicolons and tabs.
    quotes: (value) => /[;\t]/.test(String(value)),
  });
  return `${text}\r\n`;
}
