import { useState } from "react";
import { Notice } from "./notice";

const SHOWN_AT_FIRST = 2;

/** The server's warnings in one notice, or nothing. */
export function Warnings({ of = [] }: { of?: readonly string[] }) {
  const [unfolded, setUnfolded] = useState(false);
  const warnings = [...new Set(of)];
  if (warnings.length === 0) return null;
  const folded = !unfolded && warnings.length > SHOWN_AT_FIRST + 1;
  return (
    <Notice tone="caution">
      <ul className="flex flex-col gap-1.5 text-[0.8125rem]">
        {warnings.slice(0, folded ? SHOWN_AT_FIRST : undefined).map((warning) => (
          <li key={warning}>{warning}</li>
        ))}
      </ul>
      {folded && (
        <button
          type="button"
          className="mt-1.5 font-medium text-[0.8125rem] underline"
          onClick={() => setUnfolded(true)}
        >
          Show {warnings.length - SHOWN_AT_FIRST} more warnings
        </button>
      )}
    </Notice>
  );
}
