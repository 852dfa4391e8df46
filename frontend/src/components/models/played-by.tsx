import type { ReactNode } from "react";
import type { Providers } from "@/api/types";
import { Segmented } from "@/components/ui/segmented";

const OPTIONS = [
  { value: "model", label: "A model" },
  { value: "rule", label: "Their rules (simulated)" },
] as const;

const OTHER_MODEL = "You can name another model, or choose “Their rules (simulated)”.";

/** For a model that cannot be called, by the field that the server blames. */
export const MODEL_ADVICE = { llm: OTHER_MODEL, simulate: OTHER_MODEL };

type Props = {
  simulate: boolean;
  onChange: (simulate: boolean) => void;
  providers: Providers;
  /** The choice of model, shown unless personas are simulated. */
  children: ReactNode;
};

/** Asks whether a model plays the personas, or their rules do. */
export function PlayedBy({ simulate, onChange, providers, children }: Props) {
  return (
    <>
      <Segmented
        label="Personas are played by"
        options={OPTIONS}
        value={simulate ? "rule" : "model"}
        onChange={(value) => onChange(value === "rule")}
      />
      {simulate ? (
        <p className="self-end text-[0.8125rem] text-muted">{whySimulated(providers)}</p>
      ) : (
        children
      )}
    </>
  );
}

function whySimulated({ default_ready, default_llm, items }: Providers): string {
  const simulated = "each persona is simulated: it follows its rule and gives no reasoning.";
  if (default_ready) return `With no model, ${simulated}`;
  const other = items.find((provider) => provider.configured && provider.ready);
  return other
    ? `The default model, ${default_llm}, is not set up, so personas are simulated. Or choose “A model” and name one such as ${other.example}.`
    : `No provider is set up, so ${simulated}`;
}
