import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Check, Plus } from "lucide-react";
import { agentsQuery } from "@/api/agents";
import { api, type Schemas, unwrap } from "@/api/client";
import { libraryQuery } from "@/api/library";
import { isCompact, isDrawn, StateDiagram } from "@/components/state-machine/state-diagram";
import { StateTable } from "@/components/state-machine/state-table";
import { Acting } from "@/components/ui/acting";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { PageHeader } from "@/components/ui/page-header";
import { Loaded } from "@/components/ui/states";
import { toast } from "@/components/ui/toast";
import { plural } from "@/lib/format";

export function LibraryPage() {
  return (
    <>
      <PageHeader
        title="Strategy library"
        parent={
          <>
            <Link to="/agents">Agents</Link> / library
          </>
        }
        description="Well-known strategies beyond the defaults. One that you add becomes an ordinary policy in the roster."
      />
      <Loaded query={useQuery(libraryQuery)}>
        {(entries) => (
          <ul className="grid grid-cols-[repeat(auto-fill,minmax(min(22rem,100%),1fr))] gap-3">
            {entries.map((entry) => (
              <Entry key={entry.slug} entry={entry} />
            ))}
          </ul>
        )}
      </Loaded>
    </>
  );
}

function Entry({ entry }: { entry: Schemas["LibraryEntry"] }) {
  const { slug, name, rule, rule_text, source, added } = entry;
  const queryClient = useQueryClient();
  const add = useMutation({
    mutationFn: () => unwrap(api.POST("/api/v1/library/{slug}", { params: { path: { slug } } })),
    async onSuccess() {
      queryClient.invalidateQueries(agentsQuery);
      await queryClient.invalidateQueries(libraryQuery);
      toast(`Added ${name} to the roster.`);
    },
  });
  return (
    <li className="flex min-w-0 flex-col gap-2 rounded-xl border bg-surface p-4">
      <div className="flex min-h-7 items-center justify-between gap-3">
        <h2 className="font-semibold text-[0.9375rem] tracking-tight">{name}</h2>
        {added ? (
          <Badge tone="accent">
            <Check />
            In the roster
          </Badge>
        ) : (
          <Acting>
            <Button
              aria-label={`Add ${name}`}
              size="sm"
              icon={Plus}
              busy={add.isPending}
              onClick={() => add.mutate()}
            >
              Add
            </Button>
          </Acting>
        )}
      </div>
      <p className="text-[0.8125rem]">{rule_text}</p>
      {rule && isDrawn(rule) && <StateDiagram machine={rule} bare />}
      {rule && !isCompact(rule) && (
        <Disclosure title={`Its ${plural(rule.states.length, "state")} as a table`}>
          <StateTable machine={rule} />
        </Disclosure>
      )}
      <p className="mt-auto pt-1 text-muted text-xs">{source}</p>
    </li>
  );
}
