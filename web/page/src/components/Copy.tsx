// Text onto the clipboard.
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Icon } from "./Icon.tsx";
import { useOutOfDate } from "./useOutOfDate.ts";

const CONFIRMATION_MS = 2000;

export async function copyText(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // The Clipboard API is absent over plain HTTP, which is how a lab's machine is often reached.
    const supply = (event: ClipboardEvent): void => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", supply);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", supply);
    return copied;
  }
}

interface Props {
  text(): string;
  labels?: readonly [before: string, after: string];
  disabled?: boolean;
}

export function CopyButton({ text, labels = ["Copy", "Copied"], disabled }: Props): VNode {
  const [copied, setCopied] = useState<boolean>();
  const button = useRef<HTMLButtonElement>(null);
  const outOfDate = useOutOfDate(button);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(undefined), CONFIRMATION_MS);
    return () => clearTimeout(timer);
  }, [copied]);
  return (
    <button
      type="button"
      class="button compact"
      aria-live="polite"
      ref={button}
      disabled={disabled || outOfDate}
      onClick={async () => setCopied(await copyText(text()))}
    >
      <Icon name={copied ? "check" : "copy"} />
      {copied === undefined ? labels[0] : copied ? labels[1] : "The browser blocked copying"}
    </button>
  );
}
