/** Has the browser save content as a file. */
export function download(filename: string, content: Blob) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = filename;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 10_000);
}

/** Text as part of a file's name. */
export const fileStem = (text: string) =>
  (text.toLowerCase().match(/[\p{L}\p{N}]+(\.\d+)?/gu) ?? []).join("-").slice(0, 60);
