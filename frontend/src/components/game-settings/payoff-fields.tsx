import type { GameInput, Seat } from "@/api/types";
import { Button } from "@/components/ui/button";
import { Checkbox, Field, Input, NumberInput } from "@/components/ui/field";
import type { Factors } from "./factors";
import { isDilemma, payoffsOf } from "./payoffs";
import { ANY_PERSONA, usePrompts } from "./prompts";
import { PAYOFFS } from "./settings";

type Props = { value: GameInput; onChange: (game: GameInput) => void; factors?: Factors };

/** Each seat's payoffs and the game that they make. `told` is whether a model is told the framing's story. */
export function PayoffFields({ told, ...game }: Props & { told?: boolean }) {
  const { value, onChange, factors = {} } = game;
  const differ = Boolean(value.payoffs_b ?? factors.payoffs_b);
  const fixed = !factors.payoffs && !factors.payoffs_b;
  // A round template of one's own tells no framing's story.
  const framed = told && value.templates?.round == null;
  const misframed = framed && fixed && !factors.framing && value.framing !== "neutral" && !isDilemma(value);
  return (
    <>
      <SeatPayoffs seat="a" differ={differ} {...game} />
      {differ && <SeatPayoffs seat="b" differ {...game} />}
      <div className="col-span-full flex min-h-7 flex-wrap items-center gap-x-4 gap-y-2 border-b pb-3 box-content">
        <Checkbox
          label="Seat B has different payoffs"
          checked={differ}
          disabled={Boolean(factors.payoffs_b)}
          onChange={(on) => onChange({ ...value, payoffs_b: on ? {} : undefined })}
        />
        {fixed && <GameKind game={value} />}
        {misframed && (
          <Button size="sm" onClick={() => onChange({ ...value, framing: "neutral" })}>
            Use the neutral framing
          </Button>
        )}
      </div>
    </>
  );
}

function SeatPayoffs({ seat, differ, value, onChange, factors }: Props & { seat: Seat; differ: boolean }) {
  const key = seat === "a" ? "payoffs" : "payoffs_b";
  const unset = payoffsOf(seat === "a" ? {} : value, "a");
  return PAYOFFS.map(({ name, label, hint }) => (
    <Field
      key={name}
      label={differ ? `${label} of ${seat.toUpperCase()}` : label}
      hint={`Points for ${hint}`}
    >
      {factors?.[key] ? (
        <Input disabled placeholder="A factor" />
      ) : (
        <NumberInput
          value={value[key]?.[name]}
          placeholder={String(unset[name])}
          onChange={(points) => onChange({ ...value, [key]: { ...value[key], [name]: points } })}
        />
      )}
    </Field>
  ));
}

function GameKind({ game: { payoffs, payoffs_b } }: { game: GameInput }) {
  const { data, stale } = usePrompts({ agent: ANY_PERSONA, game: { payoffs, payoffs_b } });
  return (
    <p role="status" aria-busy={stale} className="@xl:ml-auto text-muted">
      {data && (
        <>
          Kind of game: <span className="font-medium text-ink">{data.game_kind ?? "no known one"}</span>
        </>
      )}
    </p>
  );
}
