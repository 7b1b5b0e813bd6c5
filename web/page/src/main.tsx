import "@fontsource-variable/inter/wght.css";
import "./styles/theme.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/shell.css";
import "./styles/reports.css";
import { render } from "preact";
import { App } from "./shell/App.tsx";
import { firstView } from "./shell/profiles.ts";
import { provideViews } from "./shell/views.ts";
import { followAddress } from "./state/store.ts";
import { VIEWS } from "./views/index.ts";

provideViews(VIEWS);
followAddress(firstView);

const root = document.getElementById("app");
if (root) render(<App />, root);
