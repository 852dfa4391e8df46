import { EyeOff } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";

type Props = { veiled: boolean; what: string; children: ReactNode };

/** Keeps from the class what they could hold against their own phones, to tell whether they meet a machine. */
export function Veil({ veiled, what, children }: Props) {
  const [lifted, setLifted] = useState(false);
  if (!veiled) return children;
  return (
    <>
      <div className="flex items-center gap-3 text-muted">
        <EyeOff className="size-5 shrink-0" />
        <p className="flex-1 text-base">
          {what} could give away who meets a machine{lifted ? "." : ", so this waits for the reveal."}
        </p>
        <Button size="sm" className="w-24" onClick={() => setLifted(!lifted)}>
          {lifted ? "Hide again" : "Show anyway"}
        </Button>
      </div>
      {lifted && children}
    </>
  );
}
