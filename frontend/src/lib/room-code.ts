/** A room's code as it is stored, however it was typed. */
export const asCode = (typed: string) => typed.toUpperCase().replaceAll(/[^A-Z0-9]/g, "");

/** A code in two groups of three, as it is read aloud. */
export const spaced = (code: string) => `${code.slice(0, 3)} ${code.slice(3)}`;
