import { useQueryClient } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { matchQuery } from "@/api/matches";
import { isEnded } from "@/api/status";
import type { Match, Round } from "@/api/types";
import { useSocket } from "@/hooks/use-socket";

type Message = ({ type: "round" } & Round) | { type: "status" | "end" };

// A long backlog arrives as thousands of messages, and one render should take many of them.
const GATHER_MS = 30;

/** Every round that the server has played, from the stream. After a drop it asks only for what is missing. */
export function useRounds(match: Match) {
  const queryClient = useQueryClient();
  const [rounds, setRounds] = useState<Round[]>([]);
  const received = useRef<Round[]>([]);
  const gathering = useRef(false);

  function publish() {
    gathering.current = false;
    setRounds([...received.current]);
  }

  // Resuming an ended match makes this false again, which opens a new stream.
  const complete = isEnded(match.status) && rounds.length >= match.rounds_played;
  const { lost } = useSocket<Message>({
    key: complete ? null : String(match.id),
    path: () => `/api/v1/matches/${match.id}/stream?after=${received.current.length}`,
    onMessage(message) {
      if (message.type === "round") {
        received.current.push(message);
        if (!gathering.current) setTimeout(publish, GATHER_MS);
        gathering.current = true;
      } else if (message.type === "end" || message.type === "status") {
        publish();
        queryClient.invalidateQueries(matchQuery(match.id));
      }
    },
  });
  return { rounds, lost, complete };
}
