import { fileURLToPath } from "node:url";

const inVenv = process.platform === "win32" ? "Scripts/python.exe" : "bin/python";

/** The interpreter that `make install` sets up. */
export const python = fileURLToPath(new URL(`../../.venv/${inVenv}`, import.meta.url));
