import { getRouteApi } from "@tanstack/react-router";
import { useEffect, useState } from "react";
import { asCode } from "@/lib/room-code";
import { recall, remember } from "@/lib/storage";
import { CodePage } from "./code-page";
import { NicknameForm } from "./nickname-form";
import { Phone } from "./phone";

const route = getRouteApi("/join/$code");

export function SeatPage() {
  const code = asCode(route.useParams().code);
  return code ? <Door key={code} code={code} /> : <CodePage />;
}

/** Holds the key of this browser's seat in one room. */
function Door({ code }: { code: string }) {
  const name = `seat.${code}`;
  const [key, setKey] = useState(() => recall("localStorage", name));
  const [note, setNote] = useState<string>();
  // Scanning the code twice opens two tabs, which must share one seat.
  useEffect(() => {
    const adopt = () => setKey((own) => recall("localStorage", name) ?? own);
    window.addEventListener("storage", adopt);
    return () => window.removeEventListener("storage", adopt);
  }, [name]);

  function hold(next: string | null, why?: string) {
    remember("localStorage", name, next);
    setKey(next);
    setNote(why);
  }
  if (!key) return <NicknameForm code={code} note={note} onJoined={(next) => hold(next)} />;
  return (
    <Phone
      key={key}
      code={code}
      seatKey={key}
      onGone={() => hold(null, "You no longer have a seat in this room. You can join again.")}
    />
  );
}
