// One layer: its bands, its workers' time, and what other counts would cost.
import type { BandsReport, PlannedLayer } from "@rooftile/wasm";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { Card } from "../../components/Card.tsx";
import { Fold } from "../../components/Fold.tsx";
import { count, plural } from "../../components/format.ts";
import { Table } from "../../components/Table.tsx";
import { BandColumn, bandsOf } from "./BandColumn.tsx";
import { CostChart, rivalNote, TimelineChart } from "./Charts.tsx";
import { duration, PARTS, PartsLegend } from "./parts.tsx";

// More would overlap beside the picture.
const MAX_LABELLED_BANDS = 16;

const rowsText = ([begin, end]: [number, number]): string =>
  end <= begin ? "–" : end === begin + 1 ? `${begin}` : `${begin}–${end - 1}`;

function Figures(props: { label: string; headings: string[]; rows: string[][] }): VNode {
  const columns = props.headings.map((heading, index) => ({
    heading,
    numeric: true,
    cell: (cells: string[]) => cells[index],
  }));
  return <Table label={props.label} columns={columns} rows={props.rows} />;
}

function RowsPicture({ layer, batch }: { layer: PlannedLayer; batch: number }): VNode {
  const rows = batch * layer.input[1];
  const labelled = bandsOf(layer).filter(({ core }) => core[1] - core[0] >= rows / MAX_LABELLED_BANDS / 1.2);
  const description = `${plural(rows, "input row")} in ${plural(layer.bands, "band")}. The table below lists them.`;
  return (
    <div class="band-rows" role="img" aria-label={description}>
      <BandColumn layer={layer} batch={batch} />
      <div>
        {labelled.map(({ core }) => (
          <span key={core[0]} class="small" style={{ top: `${(50 * (core[0] + core[1])) / rows}%` }}>
            {rowsText(core)}
          </span>
        ))}
      </div>
    </div>
  );
}

export function LayerDetail({ report }: { report: BandsReport }): VNode {
  const { explained, layers, batch } = report;
  const layer = layers[explained.layer - 1] ?? layers[0];
  const rivals = useMemo(() => explained.rivals.toSorted((a, b) => a.bands - b.bands), [explained]);
  const bands = bandsOf(layer);
  const isBeaten = rivals.some(({ allowed, estimated_ns }) => allowed && estimated_ns < layer.estimated_ns);
  const summary = [
    `${layer.input.join("x")} to ${layer.output.join("x")}`,
    `${plural(layer.bands, "band")}, ${layer.parallel ? "parallel" : "serial"}`,
    duration(layer.estimated_ns),
  ];
  return (
    <Card
      title={`Layer ${layer.layer}${layer.name && ` (${layer.name})`}`}
      aside={summary.join(" · ")}
      tools={<PartsLegend />}
    >
      <div class="band-detail">
        <figure>
          <h3>Input rows and halos</h3>
          <RowsPicture layer={layer} batch={batch} />
        </figure>
        <figure>
          <h3>Timeline of the workers</h3>
          <TimelineChart report={report} totalNs={layer.estimated_ns} />
        </figure>
        <figure>
          <h3>Cost against band count</h3>
          <CostChart rivals={rivals} />
        </figure>
      </div>
      {isBeaten && <p class="small">Another count is faster here, but loses more in the layers after it.</p>}
      {(bands.length < layer.bands || !explained.timeline_complete) && (
        <p class="small">There are too many bands to draw, so the pictures show only the first.</p>
      )}
      <Fold title="As tables">
        <div class="band-tables">
          <Figures
            label="The layer's bands"
            headings={["Band", "Input rows", "Upper halo", "Lower halo", "Output rows"]}
            rows={bands.map(({ core, upper, lower, output }, index) => [
              count(index + 1),
              ...[core, upper, lower, output].map(rowsText),
            ])}
          />
          <Figures
            label="Cost at each count of bands"
            headings={["Bands", "Time", ...PARTS.map(({ name }) => name), "Runs"]}
            rows={rivals.map((rival) => [
              count(rival.bands),
              ...[rival.estimated_ns, ...PARTS.map(({ key }) => rival[key])].map(duration),
              rivalNote(rival),
            ])}
          />
        </div>
      </Fold>
    </Card>
  );
}
