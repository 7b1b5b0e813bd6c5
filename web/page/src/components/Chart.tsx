import type * as PlotModule from "@observablehq/plot";
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type * as Marks from "./plot.ts";

export type Plot = typeof Marks;
export type PlotOptions = PlotModule.PlotOptions;

interface Props {
  description: string; // What the picture shows, for those who cannot see it.
  height: number | "square";
  // Memoise it: each new function draws the chart again.
  draw(plot: Plot, width: number): PlotOptions;
}

const USUAL_REM_PX = 16;
const MIN_DRAWN_WIDTH = 260;

// Plot lays out in pixels. For a reader with larger text, it draws a smaller chart that is then enlarged.
function zoomAt(width: number): number {
  const textScale = Number.parseFloat(getComputedStyle(document.documentElement).fontSize) / USUAL_REM_PX;
  return Math.max(1, Math.min(textScale, width / MIN_DRAWN_WIDTH));
}

// Plot is larger than the rest of the page, so the first ranking does not wait for it.
export function Chart({ description, height, draw }: Props): VNode {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0); // Before the zoom.
  const [zoom, setZoom] = useState(1);
  const [library, setLibrary] = useState<Plot | "failed">();

  useEffect(() => {
    import("./plot.ts").then(setLibrary, () => setLibrary("failed"));
    const observer = new ResizeObserver(([entry]) => {
      const shown = entry?.contentRect.width ?? 0;
      const scale = zoomAt(shown);
      setZoom(scale);
      setWidth(Math.floor(shown / scale));
    });
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);

  useEffect(() => {
    if (library === "failed") box.current?.replaceChildren("The chart did not download. Reload the page.");
    if (typeof library !== "object" || width === 0) return;
    const svg = library.plot({
      width,
      height: height === "square" ? width : height,
      style: { fontFamily: "inherit", fontSize: "11px", overflow: "visible" },
      ...draw(library, width),
    });
    // The box is one image with one description. Plot labels its groups, where ARIA allows no label.
    for (const group of svg.querySelectorAll("[aria-label]")) group.removeAttribute("aria-label");
    // The server's security policy allows no style element. reports.css has Plot's few rules.
    for (const style of svg.querySelectorAll("style")) style.remove();
    box.current?.replaceChildren(svg);
  }, [library, width, height, draw]);

  const size = height === "square" ? { aspectRatio: "1" } : { height: `${height * zoom}px` };
  return <div class="chart" role="img" aria-label={description} style={size} ref={box} />;
}

const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 1 });

// A logarithmic scale with a few ticks, all at powers of ten.
export function decades(low: number, high: number, maxTicks = 5): PlotModule.ScaleOptions {
  const first = Math.ceil(Math.log10(low));
  const span = Math.floor(Math.log10(high)) - first + 1;
  const step = Math.max(1, Math.ceil(span / maxTicks));
  const ticks = Array.from({ length: Math.ceil(span / step) }, (_, index) => 10 ** (first + index * step));
  const tickFormat = (tick: number): string => (tick < 0.01 ? tick.toExponential(0) : compact.format(tick));
  return { ...AXIS, type: "log", domain: [low, high], ticks, tickFormat };
}

export const AXIS: PlotModule.ScaleOptions = { grid: true, tickSize: 0, labelArrow: "none" };
