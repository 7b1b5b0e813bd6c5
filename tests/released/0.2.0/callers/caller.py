"""A user's program that calls the functions of docs/python.md. It runs among the release's files."""

import rooftile

gpu = rooftile.Device("h100-sxm", sms=114)
assert rooftile.devices()

ranking = rooftile.rank(512, 4096, 1024, device=gpu, dtype="fp16", top=2, pins={"block_k": 64})
best = ranking[0]
assert len(ranking) == len(ranking.rows()) == 2 and ranking.answer
assert best.block_k == best["block_k"] == 64 and best.low_us < best.predicted_us < best.high_us
assert "triton.Config" in ranking.export("triton").text
assert "triton.Config" in rooftile.export(512, 4096, 1024, device=gpu, target="triton").text

mine = [best, {"BLOCK_M": 256, "BLOCK_N": 256, "BLOCK_K": 128, "num_stages": 8, "num_warps": 8}]
assert [scored.fit == "fails" for scored in rooftile.score(mine, 512, 4096, 1024, device=gpu)] == [
    False,
    True,
]
assert [pick.index for pick in rooftile.prepare(mine, device=gpu).best(512, 4096, 1024, top=2)] == [0]
assert rooftile.score_table("configs.csv", device=gpu).rows()[0]["predicted_us"] > 0

layer = (2048, 512, 16, 2)
experts = rooftile.rank_moe(32, *layer, device=gpu, top=1)
assert rooftile.score_moe(experts, 32, *layer, device=gpu)[0].predicted_us == experts[0].predicted_us
assert rooftile.export_moe(*layer, device="h200", target="vllm").files
assert rooftile.export_workload("moe-config.json", device="h200", target="sglang").files

plan = rooftile.workload("config.json", device=gpu, tp=2)
assert [step.phase for step in plan.steps] == ["prefill", "decode"] and plan.rows("ops")
assert rooftile.diagnose("after.txt", baseline="before.txt").rows()[0]["name"]
assert rooftile.ask("evaluate", "timings.csv", device="l40s").timings > 0

try:
    rooftile.rank(64, 64, 64, device="no-such-gpu")
except rooftile.RooftileError as error:
    assert (error.code, error.field) == ("unknown_device", "device")
else:
    raise AssertionError("An unknown GPU was accepted.")
