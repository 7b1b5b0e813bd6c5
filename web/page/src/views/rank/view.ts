import type { ViewComponent } from "../../shell/views.ts";

export const title = "Rank";

export const load = async (): Promise<ViewComponent> => (await import("./RankView.tsx")).RankView;

export const reveals = (): string[] => ["the problem", "your options"];
