// Measured peaks, as shares of the datasheet.
import type { Measurement, Peak, ProfileReport } from "@rooftile/wasm";
import type { VNode } from "preact";
import { Card } from "../../components/Card.tsx";
import { percent } from "../../components/format.ts";
import { Gauge } from "../../components/Gauge.tsx";
import { Badge, type Tone } from "../../components/Note.tsx";
import { Scroller } from "../../components/Scroller.tsx";
import type { Colour } from "../../components/Swatch.tsx";
import { Term } from "../../components/Term.tsx";
import { capitalised, experiment, figureText, peakText, resultText } from "./figures.ts";

const STANDINGS: Record<Peak["standing"], [Tone, string]> = {
  normal: ["good", "Normal"],
  slow: ["bad", "Slow"],
  fast: ["warn", "Fast"],
  unrated: ["info", "Unrated"],
};

function colourOfPeak({ figure, unit }: Peak): Colour {
  if (unit === "ops_per_s") return figure.startsWith("matrix") ? "matrix" : "neutral";
  return figure.startsWith("dram") ? "dram" : "l2";
}

function Rating({ peak, full }: { peak: Peak; full: number }): VNode {
  const { figure, datasheet, share, usual_share, standing } = peak;
  if (datasheet === null || share === null) {
    return (
      <td colSpan={3} class="small">
        No datasheet
      </td>
    );
  }
  const [tone, word] = STANDINGS[standing];
  return (
    <>
      <td class="number roomy">{figureText(figure, datasheet)}</td>
      <td>
        <div class="gauged">
          <strong>{percent(share)}</strong>
          <Gauge
            level={share / full}
            mark={usual_share === null ? undefined : usual_share / full}
            colour={colourOfPeak(peak)}
          />
          {usual_share !== null && <span class="small roomy">usually {percent(usual_share)}</span>}
        </div>
      </td>
      <td class="standing">
        <Badge tone={tone}>{word}</Badge>
      </td>
    </>
  );
}

// Measured, but with no figure of their own to be held against.
function extras({ profile, peaks }: ProfileReport): Measurement[] {
  const isPeak = (dtype?: string): boolean =>
    peaks.some(({ figure }) => figure === `vector_${dtype}_ops_per_s`);
  return profile.measurements.filter(
    ({ kind, space, status, dtype }) =>
      status === "ok" && (kind === "launch" || space === "shared" || (kind === "compute" && !isPeak(dtype))),
  );
}

export function Peaks({ report }: { report: ProfileReport }): VNode | null {
  const { peaks } = report;
  if (peaks.length === 0 && extras(report).length === 0) return null;
  const rated = peaks.some(({ share }) => share !== null);
  const full = Math.max(1, ...peaks.flatMap(({ share, usual_share }) => [share ?? 0, usual_share ?? 0]));
  return (
    <Card
      title="Peaks"
      aside={rated ? "The best measurement of each, against the datasheet" : "The best measurement of each"}
    >
      <Scroller label="Measured peaks">
        <table class="grid" aria-label="Peaks">
          <thead>
            <tr>
              <th scope="col">Peak</th>
              <th scope="col" class="number">
                Measured
              </th>
              {rated && (
                <>
                  <th scope="col" class="number roomy">
                    Datasheet
                  </th>
                  <th scope="col" class="widest">
                    <Term id="share" />
                  </th>
                  <th scope="col">
                    <span class="spare">Standing</span>
                  </th>
                </>
              )}
            </tr>
          </thead>
          <tbody>
            {peaks.map((peak) => (
              <tr key={peak.figure}>
                <th scope="row" class="wraps-narrow">
                  {capitalised(peak.label)}
                </th>
                <td class="number">
                  <strong>{peakText(peak)}</strong>
                </td>
                {rated && <Rating peak={peak} full={full} />}
              </tr>
            ))}
            {extras(report).map((measurement, index) => (
              <tr key={index}>
                <th scope="row" class="wraps-narrow">
                  {capitalised(
                    (measurement.kind === "launch" && measurement.instruction) || experiment(measurement),
                  )}
                </th>
                <td class="number">
                  <strong>{resultText(measurement)}</strong>
                </td>
                {rated && <td colSpan={3} />}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
      {peaks.some(({ lower_bound }) => lower_bound) && (
        <p class="small">
          ≥ marks a lower bound: the device may have faster instructions than the probe has kernels for.
        </p>
      )}
    </Card>
  );
}
