import type { VNode } from "preact";
import { Fault } from "../components/Field.tsx";
import { Icon } from "../components/Icon.tsx";
import type { Devices } from "../engine/useDevices.ts";
import type { State } from "../state/state.ts";
import { DEVICE_FAULT_ID, DevicePicker } from "./DevicePicker.tsx";
import { chooseFile } from "./Intake.tsx";
import logo from "./logo.svg";
import { Share } from "./Share.tsx";
import { Tabs } from "./Tabs.tsx";

// Without a state, as under a broken link, it names no GPU.
export function Header({ state, devices }: { state?: State; devices?: Devices }): VNode {
  return (
    <header class="masthead">
      <div class="frame">
        <h1 class="brand">
          <img src={logo} alt="" width={26} height={26} />
          <span class="spare">Rooftile</span>
        </h1>
        {state && devices && (
          <>
            <Tabs state={state} />
            <div class="tools">
              <DevicePicker state={state} devices={devices} />
              <button
                type="button"
                class="button"
                title="Open files. Each goes to the view that fits its content"
                onClick={chooseFile}
              >
                <Icon name="file" />
                <span class="spare">Open</span>
              </button>
              <Share state={state} />
            </div>
          </>
        )}
        {devices?.fault && (
          <div class="device-fault">
            <Fault id={DEVICE_FAULT_ID} message={devices.fault} />
          </div>
        )}
      </div>
    </header>
  );
}
