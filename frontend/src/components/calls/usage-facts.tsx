import type { Usage } from "@/api/types";
import { Fact } from "@/components/ui/facts";
import { Term } from "@/components/ui/tooltip";
import { dollars, number } from "@/lib/format";

/** Calls, tokens and cost, to go inside Facts. */
export function UsageFacts({ usage }: { usage: Usage }) {
  return (
    <>
      <Fact label="Calls">
        {number(usage.calls)}
        {usage.failed_calls > 0 && <span className="text-muted"> + {number(usage.failed_calls)} failed</span>}
      </Fact>
      <Fact label="Tokens in">{number(usage.input_tokens)}</Fact>
      <Fact label="Tokens out">{number(usage.output_tokens)}</Fact>
      <Fact label="Cost">
        {usage.cost_usd === null ? (
          <Term explanation="A model’s price or token count is not known. Prices can be set in PD_ARENA_PRICES.">
            unknown
          </Term>
        ) : (
          dollars(usage.cost_usd)
        )}
      </Fact>
      {usage.unconfirmed_usd > 0 && (
        <Fact
          label={
            <Term explanation="The most that calls in flight, or lost to a timeout or a crash, can have cost.">
              Unconfirmed
            </Term>
          }
        >
          {dollars(usage.unconfirmed_usd)}
        </Fact>
      )}
    </>
  );
}
