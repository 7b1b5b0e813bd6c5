// Each view has a folder with a view.ts, which shell/views.ts describes, its keys in state/keys.ts, and its
// link in shell/Tabs.tsx. A view's style sheet stays loaded once it has been visited, so its classes must be its own.
import * as accuracy from "./accuracy/view.ts";
import * as bands from "./bands/view.ts";
import * as bridge from "./bridge/view.ts";
import * as devices from "./devices/view.ts";
import * as diagnose from "./diagnose/view.ts";
import * as rank from "./rank/view.ts";
import * as workload from "./workload/view.ts";

export const VIEWS = {
  rank,
  diagnose,
  workload,
  bridge,
  devices,
  bands,
  accuracy,
};
