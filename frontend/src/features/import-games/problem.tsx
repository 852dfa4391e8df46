import { Notice } from "@/components/ui/notice";
import { TextBlock } from "@/components/ui/text-block";
import { EXAMPLE, type Preview, type Role, rolesIn } from "./mapping";

const ADVICE: Record<string, string> = {
  cooperate: "Say above what it means, or correct the file.",
  shape: "Check “Each row holds”.",
  payoffs: "Check “Payoffs”.",
  payoffs_b: "Check “Payoffs of seat B”.",
};

/** Why the file cannot be imported yet, in the words of this page's fields. */
export function Problem({ preview: { problem, field, cause, mapping, symbols } }: { preview: Preview }) {
  const label = rolesIn(mapping.shape)[field as Role];
  if (field === "cooperate" && symbols.length <= 2 && symbols.every(({ move }) => move === null)) {
    return <Notice tone="caution">Say above which symbol is cooperation. It is never guessed.</Notice>;
  }
  if (label && symbols.length === 0 && !mapping[field as Role]) {
    return (
      <>
        <Notice tone="caution">
          The layout is not recognised yet. Say what each row holds, and choose a column for “{label}”.
        </Notice>
        <TextBlock file label="A layout that works" text={EXAMPLE} />
      </>
    );
  }
  const advice = label ? `Check “${label}”, or correct the file.` : ADVICE[field ?? ""];
  return <Notice tone="danger">{advice ? `${cause} ${advice}` : problem}</Notice>;
}
