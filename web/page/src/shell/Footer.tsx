import type { VNode } from "preact";
import { version } from "../../../../wasm/package.json";
import { Fold } from "../components/Fold.tsx";
import { Explanation } from "../components/Term.tsx";
import { TERMS } from "../components/terms.ts";

// manual-pages.ts and Vite put these on the site.
const LINKS = {
  Manual: "manual.html",
  Credits: "docs/credits.html",
  "Apache-2.0 licence": "LICENSE.txt",
  Notices: "NOTICE.txt",
  "Libraries' licences": "licenses.txt",
};

function Glossary(): VNode {
  return (
    <Fold title="Glossary">
      <dl class="glossary">
        {Object.values(TERMS)
          .toSorted(([a], [b]) => a.localeCompare(b))
          .map(([name, explanation]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{explanation}</dd>
            </div>
          ))}
      </dl>
    </Fold>
  );
}

export function Footer(): VNode {
  return (
    <footer class="frame">
      <Glossary />
      <div class="row small colophon">
        <p>Rooftile {version} computes in this tab, and uploads nothing unless you ask for a short link.</p>
        <nav class="row" aria-label="About Rooftile">
          {Object.entries(LINKS).map(([label, href]) => (
            <a key={label} href={href} target="_blank" rel="noreferrer">
              {label}
            </a>
          ))}
        </nav>
      </div>
      <Explanation />
    </footer>
  );
}
