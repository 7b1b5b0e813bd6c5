import type { ComponentChildren, VNode } from "preact";
import { Icon, type IconName } from "./Icon.tsx";

export type Tone = "good" | "warn" | "bad" | "info";

const TONE_ICONS: Record<Tone, IconName> = {
  good: "check",
  warn: "alert",
  bad: "cross",
  info: "info",
};

// The core puts commands between backticks.
export const withCode = (text: string): ComponentChildren =>
  text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));

export function Note({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return (
    <div class={`note ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Icon name={tone === "bad" ? "alert" : TONE_ICONS[tone]} />
      <div>{typeof children === "string" ? withCode(children) : children}</div>
    </div>
  );
}

export function Notes({ tone, texts = [] }: { tone: Tone; texts: readonly string[] | undefined }): VNode[] {
  return texts.map((text) => (
    <Note key={text} tone={tone}>
      {text}
    </Note>
  ));
}

export function SmallPrint({ texts }: { texts: readonly string[] }): VNode[] {
  return texts.map((text) => (
    <p key={text} class="small">
      {withCode(text)}
    </p>
  ));
}

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return (
    <span class={`badge ${tone}`}>
      <Icon name={TONE_ICONS[tone]} />
      {children}
    </span>
  );
}
