import clsx from "clsx";
import { number } from "@/lib/format";
import type { Student } from "./room";

type Props = { label: string; students: Student[] /** About how many letters fit. */; letters: number };

const LETTERS_AROUND = 4;
const LONGEST = 22;

/** As many nicknames as fit, and the count of the rest. */
export function Names({ label, students, letters }: Props) {
  let left = letters;
  const end = students.findIndex(({ nickname }) => {
    left -= Math.min(nickname.length, LONGEST) + LETTERS_AROUND;
    return left < 0;
  });
  const shown = end < 0 ? students : students.slice(0, end);
  const chip = "max-w-[min(100%,13em)] truncate rounded-lg px-2.5 py-0.5";
  return (
    <ul aria-label={label} className="flex flex-wrap content-start gap-1.5 font-medium text-xl">
      {shown.map(({ id, nickname }) => (
        <li key={id} className={clsx(chip, "bg-sunken")}>
          {nickname}
        </li>
      ))}
      {end >= 0 && <li className={clsx(chip, "text-muted")}>and {number(students.length - end)} more</li>}
    </ul>
  );
}
