// Files stay in this tab, out of the address and of storage. The state holds only a ticket for them, which says
// nothing about them, so Back and Forward find them again and a reload does not.
const held = new Map<string, readonly File[]>();
const heldTexts = new Map<string, string>();

function hold<T>(among: Map<string, T>, value: T): string {
  const ticket = Math.random().toString(36).slice(2, 10);
  among.set(ticket, value);
  return ticket;
}

export const holdFiles = (files: readonly File[]): string => hold(held, files);
export const holdText = (text: string): string => hold(heldTexts, text);
export const heldText = (ticket: string): string | undefined => heldTexts.get(ticket);

// The same array for the same ticket.
export const heldFiles = (ticket: string): readonly File[] | undefined => held.get(ticket);

// By their names, sizes and openings. Every model's file is called config.json.
export async function isSameContent(some: readonly File[], others: readonly File[]): Promise<boolean> {
  const OPENING_BYTES = 64 * 1024;
  const listing = (files: readonly File[]): string =>
    JSON.stringify(files.map(({ name, size }) => [name, size]));
  if (listing(some) !== listing(others)) return false;
  const opening = (file: File | undefined) => file?.slice(0, OPENING_BYTES).text();
  try {
    for (const [index, file] of some.entries()) {
      if ((await opening(file)) !== (await opening(others[index]))) return false;
    }
    return true;
  } catch {
    return false; // A file that has changed on the disk cannot be read again.
  }
}

// A file from a folder is named by its path.
export const isInFolder = (file: File): boolean => file.name.includes("/");

export const isGzip = (opening: Uint8Array): boolean => opening[0] === 0x1f && opening[1] === 0x8b;

// The whole of a small file, gunzipped. Its failure's message is a sentence for the user.
export async function readText(file: File, maxMib: number): Promise<string> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  try {
    const gzipped = isGzip(new Uint8Array(await file.slice(0, 2).arrayBuffer()));
    const stream = gzipped ? file.stream().pipeThrough(new DecompressionStream("gzip")) : file.stream();
    const reader = stream.getReader();
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      chunks.push(next.value);
      size += next.value.length;
      if (size > maxMib * 2 ** 20) await reader.cancel();
    }
  } catch {
    throw new Error(
      `${file.name} could not be read. It may be cut short, or have changed since it was opened.`,
    );
  }
  if (size > maxMib * 2 ** 20)
    throw new Error(`${file.name} is over the page's limit of ${maxMib} MiB for its kind.`);
  const bytes = new Uint8Array(await new Blob(chunks).arrayBuffer());
  // PowerShell's redirection writes UTF-16.
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
  return new TextDecoder(encoding).decode(bytes);
}
