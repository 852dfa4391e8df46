import { queryOptions, useQueryClient } from "@tanstack/react-query";
import { api, isPassing, type Schemas, unwrap } from "@/api/client";
import { plainName } from "@/lib/strategy-words";

export type Room = Schemas["RoomPublic"];
export type Stage = Schemas["StagePublic"];
export type Student = Schemas["StudentPublic"];

export const byCode = (code: string) => ({ params: { path: { code } } });

export const roomQuery = (code: string) =>
  queryOptions({
    queryKey: ["room", code],
    queryFn: ({ signal }) => unwrap(api.GET("/api/v1/rooms/{code}", { ...byCode(code), signal })),
    refetchInterval: ({ state: { data, error } }) =>
      (!error || isPassing(error)) && (data?.status === "closed" ? 15_000 : 1000),
  });

/** Shows the room that a request answers with. A poll that set out before it is dropped. */
export function useShowRoom(code: string) {
  const queryClient = useQueryClient();
  return async (request: Parameters<typeof unwrap<Room>>[0]) => {
    const room = await unwrap(request);
    await queryClient.cancelQueries(roomQuery(code));
    queryClient.setQueryData(roomQuery(code).queryKey, room);
  };
}

export const presentIn = ({ students }: Room) => students.filter(({ state }) => state !== "left");

export const latestStage = ({ stages, stage }: Room) => stages[stage - 1];

/** Whether the students of a stage may have met a machine, and have not been told. */
export const isBlind = (stage: Stage | undefined) => stage?.form === "mixed" && !stage.reveal;

export const hasSecret = ({ stages, stage }: Room) => stages.slice(0, stage).some(isBlind);

/** A mixed stage's agent is not named, since its name would say what play to look out for. */
export function stageName({ form, agent }: Stage): string {
  if (form === "mixed") return "Person or machine?";
  return agent ? plainName(agent.name) : "Classmates";
}
