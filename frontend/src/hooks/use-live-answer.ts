import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useDebounced } from "./use-debounced";

/** The server's answer to a request that is still being typed. It is `stale` until it fits the latest. */
export function useLiveAnswer<Request, Answer>(
  name: string,
  request: Request | null,
  ask: (request: Request) => Promise<Answer>,
) {
  const wanted = JSON.stringify(request);
  const settled = useDebounced(wanted);
  const { data, error, isPending, isPlaceholderData } = useQuery({
    queryKey: [name, settled],
    queryFn: () => ask(JSON.parse(settled)),
    enabled: settled !== "null",
    placeholderData: keepPreviousData,
    gcTime: 10_000,
  });
  if (request === null) return { data: undefined, error: null, stale: false };
  return { data, error, stale: isPending || isPlaceholderData || wanted !== settled };
}
