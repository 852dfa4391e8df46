import { Bot, User } from "lucide-react";
import { Button } from "@/components/ui/button";
import type { Seat } from "./seat";
import type { Sitting } from "./use-seat";

const ANSWERS = [
  { value: "person", label: "A person", icon: User },
  { value: "machine", label: "A machine", icon: Bot },
] as const;

export function GuessCard({ seat, guess }: { seat: Seat; guess: Sitting["guess"] }) {
  const ofThisStage = guess.variables?.stage === seat.stage;
  const said = ofThisStage && guess.isPending ? guess.variables.guess : seat.guess;
  function note() {
    if (ofThisStage && guess.error) return guess.error.message;
    if (guess.failureCount > 0) return "Not sent yet. Trying again…";
    if (said) return "Saved. You can still change it.";
    return `Who do you think your ${seat.new_partner_from ? "first " : ""}partner was?`;
  }
  return (
    <section aria-label="Your guess" className="rounded-xl border border-accent bg-surface p-3">
      <h3 className="font-semibold text-lg leading-6">Person or machine?</h3>
      <p aria-live="polite" className="text-muted text-sm">
        {note()}
      </p>
      <div className="mt-2 grid grid-cols-2 gap-3">
        {ANSWERS.map(({ value, label, icon }) => (
          <Button
            key={value}
            size="lg"
            icon={icon}
            variant={said === value ? "primary" : "secondary"}
            aria-pressed={said === value}
            onClick={() => guess.mutate({ stage: seat.stage, guess: value })}
          >
            {label}
          </Button>
        ))}
      </div>
    </section>
  );
}
