import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { api, hasStatus, unwrap } from "@/api/client";
import { wordFault } from "@/components/design/faults";
import { Button } from "@/components/ui/button";
import { Field, Input } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { spaced } from "@/lib/room-code";
import { Entrance } from "./entrance";
import { UNREACHABLE } from "./seat";

const MOST_RETRIES = 20;

type Props = {
  code: string;
  /** Why they have no seat any more, if they had one. */
  note?: string;
  onJoined: (key: string) => void;
};

export function NicknameForm({ code, note, onJoined }: Props) {
  const [nickname, setNickname] = useState("");
  const join = useMutation({
    mutationFn: () =>
      unwrap(api.POST("/api/v1/rooms/{code}/join", { params: { path: { code } }, body: { nickname } })),
    // A whole class may share the address from which someone has typed wrong codes.
    retry: (failures, error) => hasStatus(error, 429) && failures < MOST_RETRIES,
    retryDelay: () => 1000 + 2000 * Math.random(),
    onSuccess: ({ key }) => onJoined(key),
    meta: { inline: true },
  });
  return (
    <Entrance
      title={`Join room ${spaced(code)}`}
      description="The class will see your nickname, so it need not be your name."
      onSubmit={() => join.mutate()}
    >
      {note && <Notice>{note}</Notice>}
      <Field label="Nickname">
        <Input
          required
          autoFocus={!note}
          maxLength={40}
          autoComplete="off"
          autoCorrect="off"
          spellCheck={false}
          enterKeyHint="go"
          value={nickname}
          onChange={({ target }) => setNickname(target.value)}
        />
      </Field>
      <Button type="submit" variant="primary" size="lg" busy={join.isPending}>
        Join
      </Button>
      {join.error && (
        <Notice tone="danger">{hasStatus(join.error, 0) ? UNREACHABLE : wordFault(join.error)}</Notice>
      )}
      <Link to="/join" className="link self-center p-2 text-sm">
        Type another code
      </Link>
    </Entrance>
  );
}
