import { useSyncExternalStore } from "react";
import { remember } from "@/lib/storage";

export type Theme = "light" | "dark";

function subscribe(changed: () => void) {
  const observer = new MutationObserver(changed);
  observer.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  return () => observer.disconnect();
}

/** public/theme.js chooses the first theme. */
export function useTheme(): Theme {
  return useSyncExternalStore(subscribe, () =>
    document.documentElement.dataset.theme === "dark" ? "dark" : "light",
  );
}

export function setTheme(theme: Theme) {
  document.documentElement.dataset.theme = theme;
  remember("localStorage", "theme", theme);
}
