// The layers, to edit, each with its plan. An edit makes a preset the user's own network.
import type { BandsReport, CoreError, Network, NetworkLayer, PlannedLayer } from "@rooftile/wasm";
import { Fragment, type VNode } from "preact";
import { Card } from "../../components/Card.tsx";
import { DownloadButton } from "../../components/Download.tsx";
import { AS_TYPED } from "../../components/Field.tsx";
import { Fold } from "../../components/Fold.tsx";
import { count } from "../../components/format.ts";
import { Icon } from "../../components/Icon.tsx";
import { Scroller } from "../../components/Scroller.tsx";
import { Term } from "../../components/Term.tsx";
import type { State } from "../../state/state.ts";
import { update } from "../../state/store.ts";
import { networkText } from "./network.ts";
import { duration, PARTS } from "./parts.tsx";

const SIZES = [
  ["out_channels", "Channels", ""],
  ["kernel", "Kernel", ""],
  ["stride", "Stride", "1"],
  ["padding", "Padding", "0"],
] as const;

const FIRST_LAYER: NetworkLayer = { out_channels: 64, kernel: 3, stride: 1, padding: 1 };
const FAULT_ID = "layer-fault";
const RESULT_COLUMNS = 7;

// Text that is not yet a number stays as it was typed, for the core to judge.
const asSize = (typed: string): number | string =>
  /^(0|[1-9]\d{0,14})$/.test(typed) ? Number(typed) : typed;

function Results({ planned }: { planned: PlannedLayer | undefined }): VNode {
  if (!planned) return <td colSpan={RESULT_COLUMNS} />;
  const times = [planned.estimated_ns, ...PARTS.map(({ key }) => planned[key]), planned.repartition_ns];
  const bands = `${count(planned.bands)}${planned.parallel ? "" : ", serial"}`;
  return (
    <>
      {[planned.output.slice(1).join("x"), bands, ...times.map(duration)].map((text, column) => (
        <td key={column} class="number">
          {text}
        </td>
      ))}
    </>
  );
}

function Head(): VNode {
  const terms = [...PARTS.map(({ term }) => term), "repartition" as const];
  return (
    <thead>
      <tr>
        {["Layer", ...SIZES.map(([, label]) => label), "Output", "Bands", "Time"].map((heading) => (
          <th key={heading} scope="col" class="number">
            {heading}
          </th>
        ))}
        {terms.map((term) => (
          <th key={term} scope="col" class="number">
            <Term id={term} />
          </th>
        ))}
        <td />
      </tr>
    </thead>
  );
}

interface Props {
  state: State;
  network: Network | undefined; // Absent while its text is no JSON.
  report: BandsReport | undefined;
  error: CoreError | undefined;
}

export function LayerTable({ state, network, report, error }: Props): VNode {
  const layers = network?.layers ?? [];
  // A preset's workers are only an example, which an edit must not make the network's own.
  const { workers, ...withoutWorkers } = network ?? { layers };
  const isPreset = !state.bands_network;
  const editable = isPreset ? withoutWorkers : network;
  const text = state.bands_network || (network ? networkText(withoutWorkers) : "");
  const edit = (bands_network: string): Partial<State> => ({
    bands_network,
    ...(isPreset && { bands_preset_workers: `${workers ?? ""}` }),
  });
  // The file stands alone, so it says how many workers the plan has.
  const saved = (): string =>
    network && report && (isPreset || state.bands_preset_workers)
      ? networkText({ workers: report.workers, ...editable, layers })
      : text;
  const changed = (edited: NetworkLayer[]): Partial<State> => ({
    ...edit(networkText({ ...editable, layers: edited })),
    bands_layer: Number(state.bands_layer) > edited.length ? "" : state.bands_layer,
  });
  const tools = (
    <>
      <button
        type="button"
        class="button compact"
        disabled={!network}
        onClick={() =>
          update(changed([...layers, { ...FIRST_LAYER, out_channels: layers.at(-1)?.out_channels ?? 64 }]))
        }
      >
        Add a layer
      </button>
      <DownloadButton
        label="network.json"
        look="compact"
        disabled={!text}
        file={() => ["network.json", saved()]}
      />
    </>
  );

  function row(layer: NetworkLayer, index: number): VNode {
    const path = `layers[${index}]`;
    return (
      <Fragment key={index}>
        <tr class={report?.explained.layer === index + 1 ? "explained" : undefined}>
          <th scope="row" class="number">
            {typeof layer.name === "string" && <span class="muted">{layer.name} </span>}
            {index + 1}
          </th>
          {SIZES.map(([key, label, placeholder]) => (
            <td key={key} class="number">
              <input
                {...AS_TYPED}
                inputMode="numeric"
                aria-label={`${label} of layer ${index + 1}`}
                aria-invalid={error?.field === `${path}.${key}` || undefined}
                aria-describedby={error?.field === `${path}.${key}` ? FAULT_ID : undefined}
                placeholder={placeholder}
                value={`${layer[key] ?? ""}`}
                onInput={({ currentTarget }) =>
                  update(
                    changed(layers.with(index, { ...layer, [key]: asSize(currentTarget.value) })),
                    "bands_network",
                  )
                }
              />
            </td>
          ))}
          <Results planned={report?.layers[index]} />
          <td class="number">
            <button
              type="button"
              class="button compact"
              aria-label={`Remove layer ${index + 1}`}
              onClick={() => update(changed(layers.toSpliced(index, 1)))}
            >
              <Icon name="cross" />
            </button>
          </td>
        </tr>
        {error?.field.startsWith(path) && (
          <tr>
            <td class="wraps" colSpan={SIZES.length + RESULT_COLUMNS + 2}>
              <p class="fault" id={FAULT_ID}>
                {error.message}
              </p>
            </td>
          </tr>
        )}
      </Fragment>
    );
  }

  return (
    <Card title="Layers" tools={tools}>
      {layers.length > 0 && (
        <Scroller label="Layers and their plans">
          <table class="grid band-layers">
            <Head />
            <tbody>{layers.map(row)}</tbody>
          </table>
        </Scroller>
      )}
      <Fold title="As JSON" fault={state.bands_network && !network ? error?.message : undefined}>
        <textarea
          class="control band-json"
          aria-label="The network's JSON"
          autocapitalize="off"
          spellcheck={false}
          value={text}
          // Empty text would mean the preset again.
          onInput={({ currentTarget }) =>
            update({ ...edit(currentTarget.value || " "), bands_layer: "" }, "bands_network")
          }
        />
        {!network && state.bands_network && <p class="fault">{error?.message}</p>}
      </Fold>
    </Card>
  );
}
