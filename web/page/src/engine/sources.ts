// Files as the core pulls them: a chunk at a time, gunzipped, without waiting. Only a worker can read so.
import type { FileStream } from "@rooftile/wasm";
import { Gunzip } from "fflate";
import { isGzip, isInFolder } from "../state/files.ts";

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

// The core's own limit, which it finds only by parsing that much.
const MAX_FILE_MIB = 512;
const MAX_FILE_BYTES = MAX_FILE_MIB * 2 ** 20;

const SLICE_BYTES = 512 * 1024;

// Deflate can expand a thousandfold, so little is inflated at once.
const INFLATE_BYTES = 32 * 1024;

// One piece tells only roughly how far the whole file expands.
const GROWTH_MARGIN = 1.25;

function slice(file: File, start: number, size: number): Uint8Array {
  try {
    return new Uint8Array(new FileReaderSync().readAsArrayBuffer(file.slice(start, start + size)));
  } catch {
    throw new Error("it may have changed since it was opened. Open it again.");
  }
}

function* stored(file: File, onRead: (end: number) => void): Generator<Uint8Array> {
  for (let start = 0; start < file.size; start += SLICE_BYTES) {
    onRead(Math.min(start + SLICE_BYTES, file.size));
    yield slice(file, start, SLICE_BYTES);
  }
}

// A gzip file that was cut off just ends, and the core says what that cost.
function* gunzipped(packed: Iterable<Uint8Array>, onGrowth?: (ratio: number) => void): Generator<Uint8Array> {
  const inflated: Uint8Array[] = [];
  const gunzip = new Gunzip((chunk) => chunk.length > 0 && inflated.push(chunk));
  for (const chunk of packed) {
    for (let at = 0; at < chunk.length; at += INFLATE_BYTES) {
      try {
        gunzip.push(chunk.subarray(at, at + INFLATE_BYTES));
      } catch {
        throw new Error("its gzip data is damaged. Copy it again.");
      }
      onGrowth?.(inflated.reduce((sum, { length }) => sum + length, 0) / INFLATE_BYTES);
      yield* inflated.splice(0);
    }
  }
}

function inflatesTooLong(file: File): boolean {
  let size = 0;
  for (const chunk of gunzipped(stored(file, () => {}))) {
    size += chunk.length;
    if (size > MAX_FILE_BYTES) return true;
  }
  return false;
}

// A file is measured, once, if its size and its compression point past the limit. Its opening is given first,
// so that one of any size is recognised.
function* contentOf(file: File, onRead: (end: number) => void): Generator<Uint8Array> {
  const gzipped = isGzip(slice(file, 0, 2));
  let given = 0;
  let measured = false;
  let growth = 1;
  const onGrowth = (ratio: number): void => {
    growth = GROWTH_MARGIN * ratio;
  };
  for (const chunk of gzipped ? gunzipped(stored(file, onRead), onGrowth) : stored(file, onRead)) {
    const opening = Math.max(0, SLICE_BYTES - given);
    given += chunk.length;
    yield chunk.subarray(0, opening);
    if (!measured && given > SLICE_BYTES && growth * file.size > MAX_FILE_BYTES) {
      if (!gzipped || inflatesTooLong(file))
        throw new Error(`it is over the limit of ${MAX_FILE_MIB} MiB for a file. Split it.`);
      measured = true;
    }
    yield chunk.subarray(opening);
  }
}

export function streamsOf(files: readonly File[], onProgress: (fraction: number) => void): FileStream[] {
  const total = files.reduce((sum, { size }) => sum + size, 0);
  let read = 0;
  return files.map((file) => {
    // The core may open a file twice: to recognise it, and to read it.
    let furthest = 0;
    function onRead(end: number): void {
      if (end <= furthest) return;
      read += end - furthest;
      furthest = end;
      onProgress(read / total);
    }
    return {
      name: file.name,
      inFolder: isInFolder(file),
      chunks: () => contentOf(file, onRead),
    };
  });
}
