import { useQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { FlaskConical } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { agentsQuery } from "@/api/agents";
import { experimentQuery } from "@/api/experiments";
import { useOwnAgents } from "@/api/own-agents";
import { providersQuery } from "@/api/providers";
import { Acting, ReadOnly } from "@/components/ui/acting";
import { buttonStyle } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { Empty, Loaded } from "@/components/ui/states";
import { DesignForm } from "./design-form";
import { Presets, presetsQuery } from "./presets";

const route = getRouteApi("/new-experiment");

export function NewExperimentPage() {
  const { from, preset } = route.useSearch();
  const toPresets = (from || preset) && (
    <Link to="/new-experiment" search={{}} className={buttonStyle()}>
      All presets
    </Link>
  );
  return (
    <>
      <PageHeader
        title="New experiment"
        parent={
          <>
            <Link to="/experiments">Experiments</Link> / new
          </>
        }
        actions={toPresets}
      />
      <Acting otherwise={<ReadOnly />}>
        {from ? <FromExperiment id={from} /> : preset ? <FromPreset slug={preset} /> : <Afresh />}
      </Acting>
    </>
  );
}

function Heading({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="flex flex-wrap items-baseline gap-x-3 [ul+&]:mt-5">
      <h2 className="font-semibold text-base tracking-tight">{title}</h2>
      <p className="text-muted">{children}</p>
    </div>
  );
}

function Afresh() {
  return (
    <>
      <Heading title="Presets">Run one as it is, or edit it first.</Heading>
      <Presets />
      <Heading title="Your own design">Pairings × factor levels × replicates.</Heading>
      <Form draftKey="own" initial={{ opponents: [] }} />
    </>
  );
}

function FromPreset({ slug }: { slug: string }) {
  const { model } = route.useSearch();
  return (
    <Loaded query={useQuery(presetsQuery)}>
      {(presets) => {
        const preset = presets.find((each) => each.slug === slug);
        if (!preset) return <NoDesign title="There is no such preset" />;
        const simulated = preset.runnable === "simulated_design" && !model;
        return (
          <Form
            draftKey={`preset.${slug}.${simulated}`}
            initial={simulated ? preset.simulated_design : preset.design}
            note={() =>
              simulated && (
                <Notice>
                  {preset.simulated_note} You can also{" "}
                  <Link to="/new-experiment" search={{ preset: slug, model: true }} className="link">
                    open it as written, for a model
                  </Link>
                  .
                </Notice>
              )
            }
          />
        );
      }}
    </Loaded>
  );
}

function FromExperiment({ id }: { id: number }) {
  const experiment = useQuery(experimentQuery(id));
  const { absent } = useOwnAgents(experiment.data?.own_agents ?? {});
  return (
    <Loaded query={experiment}>
      {({ design, name, created_at }) =>
        design ? (
          <Form
            draftKey={`from.${id}.${created_at}`}
            initial={design}
            note={({ seed }) => (
              <Notice>
                A copy of{" "}
                <Link to="/experiments/$id" params={{ id: String(id) }} className="link">
                  {name}
                </Link>
                , which stays as it is.{" "}
                {seed === design.seed
                  ? "The copy has the same seed, so it uses the same random draws."
                  : "The copy has another seed, so its random draws differ."}
                {absent.length > 0 && (
                  <p className="mt-1 font-medium">
                    This server does not have “{absent.join("” or “")}”, so the copy can run here only with
                    other agents.
                  </p>
                )}
              </Notice>
            )}
          />
        ) : (
          <NoDesign title="Imported games have no design to copy" />
        )
      }
    </Loaded>
  );
}

function NoDesign({ title }: { title: string }) {
  return (
    <Card>
      <Empty title={title} icon={FlaskConical}>
        Go to all presets, and pick one or make a design of your own.
      </Empty>
    </Card>
  );
}

function Form(props: Omit<ComponentProps<typeof DesignForm>, "roster" | "providers">) {
  const agents = useQuery(agentsQuery);
  const providers = useQuery(providersQuery);
  return (
    <Loaded query={agents}>
      {(roster) => (
        <Loaded query={providers}>
          {(ready) => <DesignForm key={props.draftKey} {...props} roster={roster} providers={ready} />}
        </Loaded>
      )}
    </Loaded>
  );
}
