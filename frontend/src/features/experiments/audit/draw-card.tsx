import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, byId, unwrap } from "@/api/client";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Field, NumberInput } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/lib/format";
import type { Sample } from "./sample";

const USUAL = 200;
const LARGEST = 5000;

/** Draws the sample, or adds to the one that there is. */
export function DrawCard({ sample, onDrawn }: { sample: Sample; onDrawn: () => Promise<unknown> }) {
  const drawn = sample.items.length;
  const most = Math.min(sample.replies, LARGEST);
  const [size, setSize] = useState(drawn ? undefined : Math.min(USUAL, most));
  const draw = useMutation({
    mutationFn: () =>
      unwrap(
        api.POST("/api/v1/experiments/{id}/audit", { ...byId(sample.experiment), body: { sample: size } }),
      ),
    onSuccess() {
      setSize(undefined);
      return onDrawn();
    },
    meta: { inline: true },
  });
  const replies = plural(sample.replies, "reply", "replies");
  return (
    <Card
      title={drawn ? "Enlarge the sample" : "Draw a sample"}
      description={
        drawn
          ? `The experiment has ${replies}. New ones go at the end, and every label is kept.`
          : `The experiment has ${replies}. The sample is random within each of the reader’s rules, so rare rules and unreadable replies are in it too.`
      }
    >
      <form
        className="flex items-end gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          draw.mutate();
        }}
      >
        <Field label={drawn ? "Replies in all" : "Replies to label"} className="flex-1">
          <NumberInput required min={drawn + 1} max={most} step={1} value={size} onChange={setSize} />
        </Field>
        <Button type="submit" variant={drawn ? "secondary" : "primary"} busy={draw.isPending}>
          {drawn ? "Enlarge" : "Draw"}
        </Button>
      </form>
      {draw.error && <Notice tone="danger">{draw.error.message}</Notice>}
    </Card>
  );
}
