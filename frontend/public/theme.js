// Runs before the first paint, so that a dark page never flashes white. It is a file because the
// Content-Security-Policy allows no inline script.
{
  let chosen = null;
  try {
    chosen = localStorage.getItem("pd-arena.theme");
  } catch {
    // Storage is blocked: follow the system.
  }
  const dark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  document.documentElement.dataset.theme = dark ? "dark" : "light";
}
