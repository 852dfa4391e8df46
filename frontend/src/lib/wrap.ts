/** Text in lines of at most `letters`, broken at spaces, and within a word only if that is longer still. */
export function wrap(text: string, letters: number): string[] {
  const most = Math.max(1, Math.floor(letters));
  const line = new RegExp(`\\S.{0,${most - 1}}(?=\\s|$)|\\S{${most}}`, "gu");
  return (text.match(line) ?? []).map((each) => each.trimEnd());
}
