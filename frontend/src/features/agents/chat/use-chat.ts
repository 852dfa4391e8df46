import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { identityOf } from "@/api/agents";
import { api, byId, type Schemas, unwrap } from "@/api/client";
import { isActive, pollUntilCompleted } from "@/api/status";
import type { Persona } from "@/api/types";
import { useKeptState } from "@/hooks/use-kept-state";

export type Chat = Schemas["ChatPublic"];
export type Message = Schemas["ChatMessage"];

const MOST_LOGGED = 20;

/** All that was said, as the next exchange sends it. A message that got no reply is left out. */
export function historyOf(chat: Chat | undefined): Message[] {
  if (!chat?.answer) return chat?.messages.slice(0, -1) ?? [];
  const content = chat.answer.reply.trim();
  return content ? [...chat.messages, { role: "assistant", content }] : chat.messages;
}

/**
 * The server stores each exchange with the messages before it, so the latest one is the conversation. It ends
 * when the user starts over or the agent is edited.
 */
export function useChat(agent: Persona) {
  const queryClient = useQueryClient();
  const [closed, close] = useKeptState(`chat-closed.${identityOf(agent)}`, "");
  const query = { agent: agent.slug, limit: MOST_LOGGED };
  const log = useQuery({
    queryKey: ["chats", "list", agent],
    queryFn: () => unwrap(api.GET("/api/v1/chats", { params: { query } })),
    refetchInterval: ({ state }) => (state.data?.items.some(({ status }) => isActive(status)) ? 700 : 2500),
  });
  const last = log.data?.items[0];
  const open = last?.version === "present" && last.created_at !== closed ? last : undefined;
  const latest = useQuery({
    queryKey: ["chats", open?.id],
    queryFn: () => unwrap(api.GET("/api/v1/chats/{id}", byId(open?.id ?? 0))),
    enabled: open !== undefined,
    refetchInterval: pollUntilCompleted,
  });
  const act = useMutation({
    mutationFn: (request: () => Promise<Chat>) => request(),
    onSuccess: (chat) => queryClient.setQueryData(["chats", chat.id], chat),
    onSettled: () => queryClient.invalidateQueries({ queryKey: ["chats", "list"] }),
    meta: { inline: true },
  });
  return {
    log,
    chat: latest.data,
    /** The conversation is not known yet, or is about to change. */
    busy: act.isPending || !log.isFetchedAfterMount || latest.isLoading,
    error: act.error ?? log.error ?? latest.error,
    send: (messages: Message[], llm: string | undefined, onError?: () => void) =>
      act.mutate(() => unwrap(api.POST("/api/v1/chats", { body: { agent: agent.slug, messages, llm } })), {
        onError,
      }),
    steer: (action: "cancel" | "resume", { id }: Chat) =>
      act.mutate(() => unwrap(api.POST(`/api/v1/chats/{id}/${action}`, byId(id)))),
    startOver: () => close(last?.created_at ?? ""),
  };
}
