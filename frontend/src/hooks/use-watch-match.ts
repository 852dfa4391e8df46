import { useQueryClient } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { matchQuery } from "@/api/matches";
import type { Match } from "@/api/types";
import { keepPlace } from "@/lib/playback-place";

/** Opens a new match at its start, or after `round`, even if the server has finished it by then. */
export function useWatchMatch() {
  const navigate = useNavigate();
  const queryClient = useQueryClient();
  return (match: Match, round = 0) => {
    queryClient.setQueryData(matchQuery(match.id).queryKey, match);
    keepPlace(match, { round, playing: true });
    return navigate({ to: "/matches/$id", params: { id: String(match.id) } });
  };
}
