// The pictures of one row: where its time goes, its waves, its roofline, and whether it launches.
import type { LibraryEstimate, MoeRankReport, RankedConfig, RankReport } from "@rooftile/wasm";
import type { VNode } from "preact";
import { Card } from "../../components/Card.tsx";
import { Fact } from "../../components/Facts.tsx";
import { count, sentence } from "../../components/format.ts";
import { Note } from "../../components/Note.tsx";
import { Term } from "../../components/Term.tsx";
import { RangeAndBasis } from "./Answer.tsx";
import { Breakdown } from "./Breakdown.tsx";
import { FitDetails } from "./FitDetails.tsx";
import { RooflineChart } from "./RooflineChart.tsx";
import { WavesPicture } from "./WavesPicture.tsx";

interface Props {
  report: RankReport | MoeRankReport;
  row: RankedConfig | LibraryEstimate;
}

export function Chosen({ report, row }: Props): VNode {
  const isInteger = "layer" in report ? report.layer.dtype === "int8" : report.problem.acc_dtype === "int32";
  const first = row === report.configs[0];
  const cycles = row.block_cycles;
  return (
    <Card title={row.waves ? `#${count(row.rank)} · ${row.text}` : "Breakdown"} aside={row.why}>
      {!first && <RangeAndBasis row={row} />}
      {!first && row.needs && <Note tone="info">{sentence(row.needs)}</Note>}
      <div class="pictures">
        <div class="picture">
          <h3>Where the time goes</h3>
          <Breakdown rows={[row]} />
          {cycles && (
            <dl class="facts">
              <Fact term="block_cycles">
                compute {count(cycles.compute)}, L1 {count(cycles.l1)}, L2 {count(cycles.l2)}
              </Fact>
            </dl>
          )}
        </div>
        {row.waves && (
          <div class="picture">
            <h3>
              <Term id="wave">{"layer" in report ? "Waves of the longer GEMM" : undefined}</Term>
            </h3>
            <WavesPicture waves={row.waves} sms={report.device.sms} />
          </div>
        )}
        <div class="picture">
          <h3>
            <Term id="roofline" />
          </h3>
          <RooflineChart
            roofline={report.roofline}
            predictedUs={row.predicted_us}
            operation={isInteger ? "OP" : "FLOP"}
          />
        </div>
      </div>
      {row.waves && <FitDetails row={row} />}
    </Card>
  );
}
