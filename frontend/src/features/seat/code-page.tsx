import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import { Field, Input } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { asCode } from "@/lib/room-code";
import { Entrance } from "./entrance";

const CODE_LENGTH = 6;

export function CodePage() {
  const navigate = useNavigate();
  const [typed, setTyped] = useState("");
  const [refused, setRefused] = useState<string>();
  const code = asCode(typed);
  return (
    <Entrance
      title="Join a room"
      description="Type the code that is on the lecturer’s screen."
      onSubmit={() =>
        code.length === CODE_LENGTH ? navigate({ to: "/join/$code", params: { code } }) : setRefused(code)
      }
    >
      <Field label="Room code">
        <Input
          autoFocus
          autoCapitalize="characters"
          autoComplete="off"
          autoCorrect="off"
          spellCheck={false}
          enterKeyHint="go"
          className="font-semibold uppercase tracking-widest"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
      </Field>
      <Button type="submit" variant="primary" size="lg">
        Continue
      </Button>
      {refused === code && <Notice tone="danger">A code has six letters and digits.</Notice>}
    </Entrance>
  );
}
