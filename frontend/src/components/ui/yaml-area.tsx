import { type ComponentProps, useId } from "react";
import { readMapping } from "@/lib/yaml";
import { CodeArea } from "./code-area";

/** A mapping typed as YAML, with what is wrong with it. Its value is the text, so a draft keeps a mistake too. */
export function YamlArea(props: ComponentProps<typeof CodeArea> & { value: string }) {
  const id = useId();
  const { fault } = readMapping(props.value);
  return (
    <>
      {/* A wrapped line would hide its indentation. */}
      <CodeArea wrap="off" aria-invalid={Boolean(fault)} aria-errormessage={fault && id} {...props} />
      <p id={id} aria-live="polite" className="wrap-anywhere text-danger text-xs empty:sr-only">
        {fault}
      </p>
    </>
  );
}
