export type CsvRow = Record<string, string | number | boolean | null | undefined>;

// What a spreadsheet would run as a formula, also behind leading space.
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;

function cell(value: CsvRow[string]): string {
  if (typeof value !== "string") return String(value ?? "");
  const safe = FORMULA.test(value) ? `'${value}` : value;
  // Semicolons and tabs are quoted too: some spreadsheets split on them.
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

export function toCsv(rows: CsvRow[]): string {
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  const lines = [columns, ...rows.map((row) => columns.map((column) => row[column]))];
  return lines.map((line) => `${line.map(cell).join(",")}\r\n`).join("");
}
