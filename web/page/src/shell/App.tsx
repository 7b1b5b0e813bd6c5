import type { FunctionComponent, VNode } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import { sentence } from "../components/format.ts";
import { useDevices } from "../engine/useDevices.ts";
import type { Fault } from "../state/link.ts";
import { EXAMPLE, type State, type ViewId, viewIn } from "../state/state.ts";
import { readAddress, update, useOpened } from "../state/store.ts";
import { DeadEnd } from "./DeadEnd.tsx";
import { Footer } from "./Footer.tsx";
import { Header } from "./Header.tsx";
import { Intake } from "./Intake.tsx";
import { explain } from "./linkFaults.ts";
import { Retry } from "./Retry.tsx";
import { type ViewProps, viewOf } from "./views.ts";

function LazyView({ id, ...props }: ViewProps & { id: ViewId }): VNode | null {
  const [View, setView] = useState<FunctionComponent<ViewProps> | null>();
  const [failure] = useErrorBoundary();
  useEffect(() => {
    viewOf(id)
      .load()
      .then(
        (loaded) => setView(() => loaded),
        () => setView(null),
      );
  }, [id]);
  if (View === null || failure) {
    return (
      <DeadEnd
        title={`The ${viewOf(id).title} view could not be shown`}
        advice={`${failure ? sentence(`${failure}`) : "It did not download."} Your settings are safe in the address.`}
        action="Reload"
        onAction={() => location.reload()}
      />
    );
  }
  return View ? <View {...props} /> : null;
}

function Workbench({ state }: { state: State }): VNode {
  const devices = useDevices(state);
  const { current, catalogue, name, unrankable } = devices;
  const id = viewIn(state);
  useEffect(() => {
    document.title = `${viewOf(id).title} · Rooftile`;
  }, [id]);
  return (
    <>
      <Header state={state} devices={devices} />
      <main class="frame">
        <Intake state={state} />
        <Retry />
        {unrankable && !viewOf(id).acceptsCpu ? (
          <DeadEnd
            title={`${viewOf(id).title} needs a GPU${unrankable.cpu ? "" : " that the model knows"}`}
            advice={`${unrankable.cpu ? `${name} is a CPU.` : unrankable.reason} Choose a GPU at the top of the page, or see what was measured on this device.`}
            action="Show this device"
            onAction={() => update({ view: "devices" })}
          />
        ) : (
          <LazyView key={id} id={id} state={state} device={current} catalogue={catalogue} />
        )}
      </main>
      <Footer />
    </>
  );
}

function BadLink({ fault }: { fault: Fault }): VNode {
  const [title, advice] = explain(fault);
  return (
    <DeadEnd title={title} advice={advice} action="Open the example instead" onAction={() => update(EXAMPLE)}>
      {fault.fault === "unreachable" && (
        <button type="button" class="button" onClick={readAddress}>
          Try again
        </button>
      )}
    </DeadEnd>
  );
}

export function App(): VNode {
  const opened = useOpened();
  if (opened && !opened.fault) return <Workbench state={opened.state} />;
  return (
    <>
      <Header />
      <main class="frame">
        {opened ? (
          <BadLink fault={opened} />
        ) : (
          <p class="card muted dead-end" role="status">
            Fetching the link's profile…
          </p>
        )}
      </main>
    </>
  );
}
