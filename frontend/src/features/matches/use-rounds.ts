import { useQueryClient } from "@tanstack/react-query";
import { useMemo, useRef, useState } from "react";
import { matchQuery } from "@/api/matches";
import type { Match, Round } from "@/api/types";
import { useSocket } from "@/hooks/use-socket";
import { type Tally, tallies } from "./tally";

type Message = ({ type: "round" } & Round) | { type: "status" | "end" };

// Fast play arrives as many messages, and one render should take several of them.
const GATHER_MS = 30;

/**
 * Follows a match. `played` has every move so far, at once. `rounds` are the same in full, from the stream,
 * which takes a while over a long match. After a drop the stream is asked only for what is missing.
 */
export function useRounds(match: Match) {
  const queryClient = useQueryClient();
  const [rounds, setRounds] = useState<Round[]>([]);
  const received = useRef<Round[]>([]);
  const gathering = useRef(false);

  function publish() {
    gathering.current = false;
    setRounds([...received.current]);
  }

  const behind = rounds.length < match.rounds_played;
  const played: Tally[] = useMemo(() => (behind ? tallies(match, rounds) : rounds), [behind, match, rounds]);

  const complete = match.status === "completed" && !behind;
  const { lost } = useSocket<Message>({
    key: complete ? null : String(match.id),
    path: () => `/api/v1/matches/${match.id}/stream?after=${received.current.length}`,
    stay: true,
    onMessage(message) {
      if (message.type === "round") {
        received.current.push(message);
        if (gathering.current || received.current.length < match.rounds_played) return;
        setTimeout(publish, GATHER_MS);
        gathering.current = true;
      } else if (message.type === "end" || message.type === "status") {
        publish();
        queryClient.invalidateQueries(matchQuery(match.id));
      }
    },
  });
  return { played, rounds, lost };
}
