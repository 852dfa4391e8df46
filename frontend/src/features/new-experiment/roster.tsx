import {
  DndContext,
  type DragEndEvent,
  DragOverlay,
  MouseSensor,
  pointerWithin,
  TouchSensor,
  useDraggable,
  useDroppable,
  useSensor,
  useSensors,
} from "@dnd-kit/core";
import clsx from "clsx";
import { GripVertical, X } from "lucide-react";
import { type ComponentProps, useState } from "react";
import { findPlayer, type Player, type PlayerGroup } from "@/components/design/players";
import { Button } from "@/components/ui/button";
import { Segmented } from "@/components/ui/segmented";
import { CHIP, ToggleChip } from "@/components/ui/toggle-chip";
import { type DesignDraftProps, place, type Side } from "./design-draft";

const SIDES = [
  { value: "agents", label: "Agents" },
  { value: "opponents", label: "Opponents" },
] as const;

/** Where a drag starts or ends: a player in the palette has no side, and a list's empty space no slug. */
type Spot = { side?: Side; slug?: string };
const spot = (data: Spot) => ({ id: `${data.side ?? "palette"}/${data.slug ?? ""}`, data });

// The buttons say what they did; a drag is only the pointer's shortcut.
const silent = () => undefined;
const ANNOUNCEMENTS = { onDragStart: silent, onDragOver: silent, onDragEnd: silent, onDragCancel: silent };

type Props = DesignDraftProps & {
  groups: PlayerGroup[];
  /** The list that a click adds to, where there are two. */
  chosenSide: Side;
  chooseSide: (side: Side) => void;
};

export function Roster({ draft, change, groups, chosenSide, chooseSide }: Props) {
  const twoSides = draft.pairing === "opponents";
  const target = twoSides ? chosenSide : "agents";
  const [dragged, setDragged] = useState<string>();
  const sensors = useSensors(
    useSensor(MouseSensor, { activationConstraint: { distance: 4 } }),
    useSensor(TouchSensor, { activationConstraint: { delay: 200, tolerance: 8 } }),
  );
  const without = (side: Side, slug: string) => ({ [side]: draft[side].filter((each) => each !== slug) });
  const add = (slugs: string[]) => change({ [target]: [...new Set([...draft[target], ...slugs])] });

  function drop({ active, over }: DragEndEvent) {
    setDragged(undefined);
    const from: Spot = active.data.current ?? {};
    const to: Spot = over?.data.current ?? {};
    if (!from.slug || !to.side) return;
    const left = from.side && without(from.side, from.slug);
    change({ ...left, [to.side]: place(draft[to.side], from.slug, to.slug) });
  }

  return (
    <DndContext
      sensors={sensors}
      collisionDetection={pointerWithin}
      accessibility={{ announcements: ANNOUNCEMENTS }}
      onDragStart={({ active }) => setDragged(active.data.current?.slug)}
      onDragCancel={() => setDragged(undefined)}
      onDragEnd={drop}
    >
      <div className="grid grid-cols-1 gap-4 md:grid-cols-[3fr_2fr]">
        <div className="flex min-w-0 flex-col gap-3">
          {twoSides ? (
            <div className="max-w-64">
              <Segmented
                label="Drag, or click to add to"
                options={SIDES}
                value={target}
                onChange={chooseSide}
              />
            </div>
          ) : (
            <p className="font-medium text-[0.8125rem]">Drag, or click to add</p>
          )}
          {groups.map(({ title, players }) => (
            <fieldset key={title} aria-label={title} className="min-w-0">
              <div className="mb-1 flex items-center gap-1">
                <span className="font-medium text-muted text-xs">{title}</span>
                <Button
                  aria-label={`Add all: ${title}`}
                  variant="ghost"
                  size="sm"
                  onClick={() => add(players.map(({ slug }) => slug))}
                >
                  Add all
                </Button>
              </div>
              <div className="-m-1 flex max-h-48 flex-wrap gap-1.5 overflow-y-auto p-1">
                {players.map(({ slug, name }) => {
                  const on = draft[target].includes(slug);
                  const toggle = () => (on ? change(without(target, slug)) : add([slug]));
                  return (
                    <PaletteChip key={slug} slug={slug} on={on} onClick={toggle}>
                      {name}
                    </PaletteChip>
                  );
                })}
              </div>
            </fieldset>
          ))}
        </div>
        <div className="flex min-w-0 flex-col gap-3">
          {SIDES.slice(0, twoSides ? 2 : 1).map(({ value: side, label }) => (
            <Lineup
              key={side}
              side={side}
              label={label}
              players={draft[side].map((slug) => findPlayer(groups, slug))}
              onRemove={(slug) => change(without(side, slug))}
              onClear={() => change({ [side]: [] })}
            />
          ))}
        </div>
      </div>
      <DragOverlay dropAnimation={null}>
        {dragged && (
          <span className={clsx(CHIP, "max-w-none cursor-grabbing whitespace-nowrap bg-surface shadow-lg")}>
            {findPlayer(groups, dragged).name}
          </span>
        )}
      </DragOverlay>
    </DndContext>
  );
}

function PaletteChip({ slug, ...rest }: ComponentProps<typeof ToggleChip> & { slug: string }) {
  const { setNodeRef, listeners } = useDraggable(spot({ slug }));
  return <ToggleChip ref={setNodeRef} className="touch-manipulation select-none" {...listeners} {...rest} />;
}

type LineupProps = {
  side: Side;
  label: string;
  players: Player[];
  onRemove: (slug: string) => void;
  onClear: () => void;
};

function Lineup({ side, label, players, onRemove, onClear }: LineupProps) {
  const { setNodeRef, over } = useDroppable(spot({ side }));
  return (
    <section
      ref={setNodeRef}
      aria-label={label}
      className={clsx(
        "flex min-h-28 flex-auto flex-col gap-1.5 rounded-lg border border-dashed px-3 pt-1.5 pb-3",
        over?.data.current?.side === side ? "border-accent bg-accent-soft" : "border-line-strong bg-canvas",
      )}
    >
      <div className="-mr-1.5 flex h-7 items-center justify-between">
        <h3 className="font-medium text-[0.8125rem]">
          {label} <span className="font-normal text-muted tabular-nums">{players.length}</span>
        </h3>
        {players.length > 0 && (
          <Button aria-label={`Clear ${label}`} variant="ghost" size="sm" onClick={onClear}>
            Clear
          </Button>
        )}
      </div>
      {players.length === 0 ? (
        <p className="m-auto pb-3 text-[0.8125rem] text-muted">
          {side === "agents" ? "Drop the players to study here" : "Drop those they will meet here"}
        </p>
      ) : (
        <ul className="flex flex-wrap gap-1.5">
          {players.map((player) => (
            <Entry key={player.slug} side={side} player={player} onRemove={() => onRemove(player.slug)} />
          ))}
        </ul>
      )}
    </section>
  );
}

function Entry({ side, player, onRemove }: { side: Side; player: Player; onRemove: () => void }) {
  const drag = useDraggable(spot({ side, slug: player.slug }));
  const drop = useDroppable(spot({ side, slug: player.slug }));
  return (
    <li
      ref={drop.setNodeRef}
      className={clsx(
        CHIP,
        "border-line-strong bg-surface pr-0 pl-1",
        drag.isDragging ? "opacity-40" : drop.isOver && "shadow-[-4px_0_var(--accent)]",
      )}
    >
      <span
        ref={drag.setNodeRef}
        className="flex min-w-0 cursor-grab touch-manipulation select-none items-center gap-0.5"
        {...drag.listeners}
      >
        <GripVertical className="size-3.5 shrink-0 text-muted" />
        <span className="truncate" title={player.name}>
          {player.name}
        </span>
      </span>
      <button
        type="button"
        aria-label={`Remove ${player.name}`}
        className="grid size-6 shrink-0 place-items-center rounded text-muted -outline-offset-2 hover:text-ink"
        onClick={onRemove}
      >
        <X className="size-3.5" />
      </button>
    </li>
  );
}
