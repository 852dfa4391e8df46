import type { Schemas } from "@/api/client";
import { TextBlock } from "@/components/ui/text-block";

/** Why a run stopped. A function's traceback follows its sentence, and keeps its lines. */
export function ReasonText({ reason: { code, message } }: { reason: Schemas["Reason"] }) {
  const [sentence, ...traceback] = message.split("\n\n");
  if (code !== "agent_failed" || traceback.length === 0) return message;
  return (
    <>
      <p>{sentence}</p>
      <div className="mt-2 text-ink">
        <TextBlock file label="Traceback" text={traceback.join("\n\n")} />
      </div>
    </>
  );
}
