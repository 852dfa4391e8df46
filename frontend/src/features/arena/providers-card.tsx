import { useQuery } from "@tanstack/react-query";
import { Check } from "lucide-react";
import { providersQuery } from "@/api/providers";
import type { Providers } from "@/api/types";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Disclosure } from "@/components/ui/disclosure";
import { Loaded } from "@/components/ui/states";
import { TextBlock } from "@/components/ui/text-block";
import { Term } from "@/components/ui/tooltip";

const LOCAL_EXAMPLE = "PD_ARENA_DEFAULT_LLM=ollama/llama3.2";
const SERVER_EXAMPLE = "OPENAI_BASE_URL=http://127.0.0.1:8080/v1\nPD_ARENA_DEFAULT_LLM=openai/your-model";

export function ProvidersCard() {
  const providers = useQuery({ ...providersQuery, refetchInterval: 5000 });
  return (
    <Card title="Model providers" description="A persona needs one of these to think for itself.">
      <Loaded query={providers}>
        {({ items, default_llm, default_ready }) => (
          <>
            <ul className="-my-2 divide-y">
              {items.map((provider) => (
                <Row key={provider.name} provider={provider} />
              ))}
            </ul>
            <p className="wrap-anywhere border-t pt-3 text-muted">
              The default model is <span className="font-medium text-ink">{default_llm}</span>
              {default_ready ? "." : ", whose provider is not set up."}
            </p>
            <Disclosure title="How to add one" open={!default_ready}>
              <p className="text-muted">
                Put a provider’s setting in a file named <code>.env</code>, in the folder where you start PD
                Arena, and restart. Keys stay on the server.
              </p>
              <TextBlock file label="With a key" text="OPENAI_API_KEY=your-key" />
              <TextBlock file label="With Ollama, no key" text={LOCAL_EXAMPLE} />
              <TextBlock file label="Any OpenAI-compatible server" text={SERVER_EXAMPLE} />
            </Disclosure>
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Row({ provider }: { provider: Providers["items"][number] }) {
  const { name, ready, configured, setting, hint, refusal } = provider;
  return (
    <li className="flex flex-wrap items-center gap-x-2 gap-y-1 py-2">
      <span className="font-medium">
        <Term explanation={hint}>{name}</Term>
      </span>
      <span className="flex min-w-0 flex-1 items-center justify-end gap-2">
        {!ready && <code className="truncate text-[0.6875rem] text-muted">{setting}</code>}
        {refusal ? (
          <Badge tone="danger">Refused</Badge>
        ) : ready && configured ? (
          <Badge tone="accent">
            <Check />
            Ready
          </Badge>
        ) : (
          <Badge>{ready ? "If it is running" : configured ? "Faulty" : "Not set"}</Badge>
        )}
      </span>
      {refusal && <p className="wrap-anywhere basis-full text-muted text-xs">{refusal.message}</p>}
    </li>
  );
}
