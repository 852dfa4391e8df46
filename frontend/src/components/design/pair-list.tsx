import { RowList } from "@/components/ui/row-list";
import { Select } from "@/components/ui/select";
import type { PlayerGroup } from "./players";

type Props = {
  pairs: string[][];
  /** Pairs that these come after. The first one added follows on from them. */
  earlier?: string[][];
  groups: PlayerGroup[];
  onChange: (pairs: string[][]) => void;
};

/** The pairs and one more, in which a newcomer meets the last pair's first player, or else itself. */
export const pairedWith = (pairs: string[][], slug: string) => [...pairs, [slug, pairs.at(-1)?.[0] ?? slug]];

export function PairList({ pairs, earlier, groups, onChange }: Props) {
  const slugs = groups.flatMap(({ players }) => players.map(({ slug }) => slug));
  const [a = slugs[0] ?? "", b = a] = pairs.at(-1) ?? earlier?.at(-1) ?? [];
  const next = [a, slugs[(slugs.indexOf(b) + 1) % slugs.length] ?? ""];
  return (
    <RowList noun="pair" rows={pairs} next={next} onChange={onChange}>
      {(pair, setPair, number) => {
        const seat = (index: number, name: string) => (
          <Select
            aria-label={`Pair ${number}, player ${name}`}
            value={pair[index]}
            onChange={(slug) => setPair(pair.with(index, slug))}
          >
            {groups.map(({ title, players }) => (
              <optgroup key={title} label={title}>
                {players.map(({ slug, name }) => (
                  <option key={slug} value={slug}>
                    {name}
                  </option>
                ))}
              </optgroup>
            ))}
          </Select>
        );
        return (
          <div className="grid grid-cols-[1fr_auto_1fr] items-center gap-2">
            {seat(0, "A")}
            <span className="text-muted">vs</span>
            {seat(1, "B")}
          </div>
        );
      }}
    </RowList>
  );
}
