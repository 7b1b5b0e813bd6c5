// Coverage by type and layout: a bar for each group, with its counts beside it.
import type { BridgeReport, BridgeTally } from "@rooftile/wasm";
import type { VNode } from "preact";
import { Card } from "../../components/Card.tsx";
import { classes } from "../../components/classes.ts";
import { count } from "../../components/format.ts";
import { colourOf, Swatch } from "../../components/Swatch.tsx";
import type { Column } from "../../components/Table.tsx";
import { Table } from "../../components/Table.tsx";
import { Term } from "../../components/Term.tsx";
import { countsOf } from "./classes.ts";

type Group = BridgeTally & { dtype: string; layout: string };

export function Coverage({ report }: { report: BridgeReport }): VNode {
  const { stage } = report;
  const shares = (group: Group): VNode => (
    <div class="shares" aria-hidden="true">
      {countsOf(stage, group)
        .filter((part) => part.count > 0)
        .map((part) => (
          <span key={part.term} style={{ flexGrow: part.count, background: colourOf(part.colour) }} />
        ))}
    </div>
  );
  const counts = countsOf(stage, report).map(
    ({ term, colour }, place): Column<Group> => ({
      heading: (
        <>
          <Swatch colour={colour} />
          <Term id={term} />
        </>
      ),
      numeric: true,
      cell(group) {
        const rows = countsOf(stage, group)[place]?.count ?? 0;
        return <span class={classes(rows === 0 && "muted")}>{count(rows)}</span>;
      },
    }),
  );
  return (
    <Card
      title={stage === "report" ? "Coverage" : "Predicted coverage"}
      aside="Each bar divides the rows of one type and layout."
    >
      <p class="row legend">
        {countsOf(stage, report).map(({ term, colour }) => (
          <span key={term}>
            <Swatch colour={colour} />
            <Term id={term} />
          </span>
        ))}
      </p>
      <Table<Group>
        label="Coverage by type and layout"
        rows={report.groups}
        total={{ ...report, dtype: "All", layout: "" }}
        columns={[
          { heading: "Type", namesRow: true, cell: ({ dtype }) => dtype },
          { term: "ck_layout", cell: ({ layout }) => layout },
          { heading: "Shares", class: "bar-cell", cell: shares },
          { heading: "Rows", numeric: true, cell: ({ rows }) => count(rows) },
          ...counts,
        ]}
      />
    </Card>
  );
}
