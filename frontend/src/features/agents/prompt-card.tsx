import type { ComponentProps } from "react";
import { PromptPreview } from "@/components/game-settings/prompt-preview";
import { Card } from "@/components/ui/card";

export function PromptCard({ agent }: Pick<ComponentProps<typeof PromptPreview>, "agent">) {
  return (
    <Card
      title="Prompt preview"
      description="What the model is sent, to the character, under the default game."
    >
      <PromptPreview agent={agent} />
    </Card>
  );
}
