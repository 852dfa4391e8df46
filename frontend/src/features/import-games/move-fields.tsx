import { Card } from "@/components/ui/card";
import { Field, Input } from "@/components/ui/field";
import { Select } from "@/components/ui/select";
import { plural } from "@/lib/format";
import { assign, type MappingProps } from "./mapping";

const MOST_SYMBOLS = 8;

/** `mapping` holds only what the user gave. */
export function MoveFields({ mapping, preview, change }: MappingProps) {
  const symbols = preview.symbols.filter(({ symbol }) => symbol !== "");
  const said = (list: string | null | undefined, symbol: string) => list?.split(",").includes(symbol);
  return (
    <Card title="Moves and points">
      {symbols.length === 0 && <p className="text-muted">The symbols appear once the columns are chosen.</p>}
      <div className="flex flex-col gap-2 empty:hidden">
        {symbols.slice(0, MOST_SYMBOLS).map(({ symbol, count, move }) => (
          <div key={symbol} className="flex items-center gap-2">
            <code className="min-w-8 truncate rounded bg-sunken px-2 py-1 text-center font-semibold">
              {symbol}
            </code>
            <span className="flex-1 whitespace-nowrap text-muted text-xs">{plural(count, "time")}</span>
            <Select
              aria-label={`${symbol} means`}
              className="w-32 shrink-0"
              value={
                said(mapping.cooperate, symbol) ? "C" : said(mapping.defect, symbol) ? "D" : (move ?? "")
              }
              onChange={(meant) => change(assign(symbols, symbol, meant))}
            >
              <option value="" disabled>
                Choose…
              </option>
              <option value="C">Cooperate</option>
              <option value="D">Defect</option>
            </Select>
          </div>
        ))}
      </div>
      <Field
        label="Payoffs"
        hint="Temptation, reward, punishment, sucker. Empty: the file’s own, or else 5,3,1,0."
      >
        <Input
          placeholder={preview.mapping.payoffs ?? undefined}
          value={mapping.payoffs ?? ""}
          onChange={({ target }) => change({ payoffs: target.value })}
        />
      </Field>
      <Field
        label="Payoffs of seat B"
        hint="From its own side. Empty: the file’s own, or else the same as A’s."
      >
        <Input
          placeholder={preview.mapping.payoffs_b ?? undefined}
          value={mapping.payoffs_b ?? ""}
          onChange={({ target }) => change({ payoffs_b: target.value })}
        />
      </Field>
    </Card>
  );
}
