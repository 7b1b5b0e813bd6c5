// The shapes that pass the filters: as bars, on a roofline, and in a table.
import type { WorkloadRows } from "@rooftile/wasm";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Card } from "../../components/Card.tsx";
import { type Choice, choices, type FieldSpec } from "../../components/Field.tsx";
import { FieldGroup } from "../../components/FieldGroup.tsx";
import { orDefault } from "../../components/fields.ts";
import { capitalised, count, percent, plural } from "../../components/format.ts";
import { Swatch } from "../../components/Swatch.tsx";
import { Term } from "../../components/Term.tsx";
import { TERMS } from "../../components/terms.ts";
import type { State } from "../../state/state.ts";
import { update } from "../../state/store.ts";
import { ShapesRoofline } from "./ShapesRoofline.tsx";
import { ShapeTable } from "./ShapeTable.tsx";
import type { Source } from "./source.ts";
import { TableDownload } from "./TableDownload.tsx";
import { TimeBars } from "./TimeBars.tsx";
import { PartStatus, usePart } from "./usePart.tsx";
import { NO_FILTERS } from "./view.ts";

const PAGE_ROWS = 25;

function filterFields({ report }: Source): FieldSpec[] {
  const { totals, tuning } = report;
  const traits: Choice[] = [["cliff", "Near a cliff"]];
  if (tuning.basis !== "predicted") traits.push(["measured", "With a measured time"]);
  if (totals.shapes_timed < totals.shapes) traits.push(["unsupported", "With no predicted time"]);
  const limiters = totals.limiters.map(({ limiter }): Choice => [limiter, TERMS[limiter][0]]);
  const steps = report.steps.map(({ name }, place): Choice => [`${place}`, capitalised(name)]);
  return [
    ...(steps.length > 1
      ? [{ key: "workload_step", label: "Step", input: orDefault("All", steps) } as const]
      : []),
    { key: "workload_search", label: "Search", placeholder: "down_proj m <= 64 calls > 10" },
    { key: "workload_type", label: "Type", input: orDefault("Any", choices(...totals.dtypes)) },
    { key: "workload_limiter", label: "Limiter", input: orDefault("Any", limiters) },
    { key: "workload_only", label: "Show", input: orDefault("All shapes", traits) },
  ];
}

function Pager({ rows, onTurn }: { rows: WorkloadRows; onTurn(offset: number): void }): VNode {
  const { offset, shapes } = rows;
  const last = Math.floor((rows.count - 1) / PAGE_ROWS) * PAGE_ROWS;
  const turns = {
    First: 0,
    Previous: Math.max(0, offset - PAGE_ROWS),
    Next: Math.min(last, offset + PAGE_ROWS),
    Last: last,
  };
  return (
    <div class="row pager">
      <span class="small">
        {count(offset + 1)} to {count(offset + shapes.length)} of {count(rows.count)}
        {shapes.some((row) => row.rests_on === "physics") && (
          <>
            . * <Term id="physics" />
          </>
        )}
      </span>
      {last > 0 &&
        Object.entries(turns).map(([label, to]) => (
          <button
            key={label}
            type="button"
            class="button compact"
            aria-disabled={to === offset}
            onClick={() => onTurn(to)}
          >
            {label}
          </button>
        ))}
    </div>
  );
}

export function Shapes({ state, source }: { state: State; source: Source }): VNode {
  const { totals, steps } = source.report;
  const step = state.workload_step === "" ? undefined : steps[Number(state.workload_step)]?.name;
  const sieve = {
    step,
    search: state.workload_search,
    dtype: state.workload_type,
    limiter: state.workload_limiter,
    only: state.workload_only,
  };
  const filter = {
    ...sieve,
    sort: state.workload_sort.replace("+", ""),
    rising: state.workload_sort.startsWith("+"),
  };
  // Another filter, order or plan starts again from the first page.
  const listing = JSON.stringify([filter, source.settings]);
  const [page, setPage] = useState({ listing, offset: 0 });
  const offset = page.listing === listing ? page.offset : 0;

  const table = usePart(source, { command: "workload_rows", filter, offset, limit: PAGE_ROWS });
  const pictures = usePart(source, { command: "workload_chart", filter: sieve });
  const { error } = table.job;
  const unread = error?.field === "filter.search" ? { ...error, field: "workload_search" } : undefined;
  // The last answer is that of another search.
  const [rows, chart] = unread ? [] : [table.report, pictures.report];
  const isFiltered = Object.values(sieve).some(Boolean);
  const aside =
    rows && isFiltered
      ? `${count(rows.count)} of ${plural(totals.shapes, "shape")}, with ${percent(rows.share, 1)} of the time`
      : plural(totals.shapes, "shape");

  return (
    <Card
      title={steps.length > 0 ? "The GEMMs" : "Where the time goes"}
      aside={<span role="status">{aside}</span>}
      tools={<TableDownload source={source} target="csv" filter={filter} />}
    >
      <FieldGroup
        specs={filterFields(source)}
        state={step ? state : { ...state, workload_step: "" }}
        error={unread}
      />
      {!unread && <PartStatus part={table} doing="Planning again" />}
      {rows?.count === 0 && (
        <p class="muted">
          No shape passes these filters.{" "}
          <button type="button" class="plain link" onClick={() => update(NO_FILTERS)}>
            Clear them
          </button>
        </p>
      )}
      {chart && chart.dots.length > 0 && (
        <>
          <div class="workload-pictures">
            <div class="stack">
              <h3>Time of all calls{(step ?? totals.step) && ` in the ${step ?? totals.step}`}</h3>
              <TimeBars chart={chart} source={source} />
            </div>
            <div class="stack">
              <h3>
                <Term id="roofline" />
              </h3>
              <ShapesRoofline chart={chart} source={source} />
            </div>
          </div>
          <p class="row legend">
            <span>
              {totals.step ? `The GEMMs of the ${totals.step}` : "The whole workload's time"}, by limiter:
            </span>
            {totals.limiters.map(({ limiter, share }) => (
              <span key={limiter}>
                <Swatch colour={limiter} />
                <Term id={limiter} /> {percent(share, share < 0.01 ? 1 : 0)}
              </span>
            ))}
          </p>
        </>
      )}
      {rows && rows.count > 0 && (
        <div class="stack" aria-busy={table.job.busy}>
          <ShapeTable rows={rows.shapes} sort={state.workload_sort} source={source} />
          <Pager rows={rows} onTurn={(to) => setPage({ listing, offset: to })} />
        </div>
      )}
    </Card>
  );
}
