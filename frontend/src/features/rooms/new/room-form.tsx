import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { api, unwrap } from "@/api/client";
import type { Agent, Providers } from "@/api/types";
import { BudgetFields } from "@/components/design/budget-fields";
import { DraftNotice } from "@/components/design/draft-notice";
import { findPlayer, playerGroups } from "@/components/design/players";
import { GameSettings } from "@/components/game-settings/game-settings";
import { RULES, type Setting } from "@/components/game-settings/settings";
import { LlmInput } from "@/components/models/llm-input";
import { PlayedBy } from "@/components/models/played-by";
import { Card } from "@/components/ui/card";
import { Field, Input } from "@/components/ui/field";
import { useDraft } from "@/hooks/use-draft";
import { TimerField } from "../timer-field";
import { MachineSelect } from "./machine-select";
import { OpenCard } from "./open-card";
import { Presets } from "./presets";
import { FIRST_DRAFT, type RoomDraft, slugsOf, toRequest, USUAL_ROUNDS } from "./room-draft";
import { Schedule } from "./schedule";

const MOST_ROUNDS = 200;
const OPENING = ["open-room"];

const roundsSetting = (stopsByChance: boolean): Setting => ({
  ...RULES.rounds,
  range: { min: 1, max: MOST_ROUNDS, step: 1 },
  hint: stopsByChance ? "The most that can be played" : `In each stage, up to ${MOST_ROUNDS}`,
  standard: stopsByChance ? MOST_ROUNDS : USUAL_ROUNDS,
});

export function RoomForm({ roster, providers }: { roster: Agent[]; providers: Providers }) {
  const navigate = useNavigate();
  const queryClient = useQueryClient();
  const { draft, setDraft, ...drafting } = useDraft("room", FIRST_DRAFT);
  const simulate = draft.simulate ?? !providers.default_ready;
  const slugs = slugsOf(draft, simulate);
  const groups = playerGroups(roster, undefined, slugs);
  const personas = slugs.map((slug) => findPlayer(groups, slug)).filter(({ hasPersona }) => hasPersona);
  const request = toRequest(draft, simulate && personas.length > 0);
  const open = useMutation({
    mutationKey: OPENING,
    mutationFn: () => unwrap(api.POST("/api/v1/rooms", { body: request })),
    async onSuccess({ code }) {
      drafting.end();
      await navigate({ to: "/rooms/$code", params: { code } });
      queryClient.removeQueries({ queryKey: ["rooms"] });
    },
    meta: { inline: true },
  });
  function change(changes: Partial<RoomDraft>) {
    open.reset();
    setDraft({ ...draft, ...changes });
  }
  const scheduling = {
    stages: draft.stages,
    simulate,
    onChange: (stages: RoomDraft["stages"]) => change({ stages }),
  };

  return (
    <form
      aria-label="New room"
      className="flex flex-col gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        // A quick second click comes before the button is disabled.
        if (!queryClient.isMutating({ mutationKey: OPENING })) open.mutate();
      }}
    >
      <h2 className="mt-2 -mb-1 font-semibold text-lg tracking-tight">New room</h2>
      <DraftNotice {...drafting} />
      <Presets {...scheduling} />
      <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,1fr)_22rem]">
        <div className="flex flex-col gap-4">
          <Card
            title="Schedule"
            description="In each stage, every student plays one match. You start each stage."
          >
            <Schedule roster={roster} {...scheduling} />
            <div className="grid gap-4 border-t pt-4 sm:grid-cols-2">
              <Field label="Filler" hint="It takes an odd seat, and the place of a partner who leaves">
                <MachineSelect
                  agents={roster}
                  value={draft.filler}
                  onChange={(filler) => change({ filler })}
                />
              </Field>
              <TimerField value={draft.seconds} onChange={(seconds) => change({ seconds })} />
              {personas.length > 0 && (
                <PlayedBy
                  simulate={simulate}
                  providers={providers}
                  onChange={(simulate) => change({ simulate })}
                >
                  <Field label="Model">
                    <LlmInput
                      placeholder={`Each persona’s own, or ${providers.default_llm}`}
                      value={draft.llm}
                      onChange={(llm) => change({ llm })}
                    />
                  </Field>
                </PlayedBy>
              )}
            </div>
          </Card>
          <Card
            title="Game"
            description="Students are told the length only if Horizon, under Treatments and prompt, is Announced."
          >
            <GameSettings
              value={draft.game}
              onChange={(game) => change({ game })}
              personas={personas}
              own={{
                rounds: roundsSetting(Boolean(draft.game.stop_probability)),
                chat: null,
                protocol: null,
              }}
            />
          </Card>
        </div>
        <OpenCard request={request} opening={open.isPending} error={open.error}>
          <Field label="Name" className="col-span-2">
            <Input
              placeholder="Class"
              value={draft.name}
              onChange={({ target }) => change({ name: target.value })}
            />
          </Field>
          <BudgetFields value={draft} onChange={change} />
        </OpenCard>
      </div>
    </form>
  );
}
