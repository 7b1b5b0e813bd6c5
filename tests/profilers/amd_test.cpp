#include <filesystem>

#include "core/device/catalogue.hpp"
#include "tests/profilers/importing.hpp"
#include "tests/support/files.hpp"

namespace rooftile::test {
namespace {

// An MI300X, as a release that finds one XCD describes it.
const std::string kSysinfo =
    "gpu_model,gpu_arch,cu_per_gpu,chip_id,max_sclk,hbm_bw,num_xcd\nMI300,gfx942,304,29857,2100,665.6,1\n";

// 100 us, or 200,000 cycles on each of 8 XCDs. The matrix units are busy for half of them, and 212 MB move.
const std::string kPmc =
    "Dispatch_ID,Kernel_Name,GPU_ID,Grid_Size,Workgroup_Size,GRBM_GUI_ACTIVE,SQ_WAVES,SQ_VALU_MFMA_BUSY_"
    "CYCLES,"
    "TCC_EA0_RDREQ_sum,TCC_BUBBLE_sum,TCC_EA0_RDREQ_32B_sum,TCC_EA0_WRREQ[0],TCC_EA0_WRREQ[1],"
    "TCC_EA0_WRREQ_64B_sum,Start_Timestamp,End_Timestamp\n"
    "0,gemm,2,65536,256,1600000,1024,121600000,2000000,1000000,0,200000,112500,312500,5000.5,105000.5\n";

const std::string kStatistics = "\"Name\",\"Calls\",\"TotalDurationNs\",\"AverageNs\",\"Percentage\"\n";

std::string counter_rows(const std::string& name, const std::string& value) {
  return "Dispatch_Id,Agent_Id,Grid_Size,Kernel_Name,Workgroup_Size,Counter_Name,Counter_Value,Start_"
         "Timestamp,"
         "End_Timestamp\n1,Agent 2,512,copy,64," +
         name + "," + value + ",1000,101000\n";
}

TEST_CASE("counters are set against the catalogue's peaks, and not against a wrong sysinfo.csv") {
  const Capture capture =
      only_capture(import_folder({{"w/pmc_perf.csv", kPmc}, {"w/sysinfo.csv", kSysinfo}}));
  const KernelRecord& kernel = capture.kernels.at(0);
  CHECK(capture.gpus[0].name == "MI300X");
  CHECK(kernel.geometry.blocks() == 256);
  CHECK_THAT(metric_of(kernel, Metric::matrix), about(0.5));
  CHECK_THAT(metric_of(kernel, Metric::dram), about(2120.0 / 5300));
  CHECK(warns(capture, "304 CUs are 8 XCDs"));
}

TEST_CASE("a workload's measured ceiling counts, and its other tables do not") {
  const auto with_ceiling = [](const std::string& gbps) {
    return only_capture(import_folder({{"w/SQ_LEVEL_WAVES.csv", kPmc},
                                       {"w/log.txt", "Profiling"},
                                       {"w/pmc_kernel_top.csv", "Kernel_Name,Count,Sum(ns)\ngemm,1,100000\n"},
                                       {"w/pmc_perf.csv", kPmc},
                                       {"w/roofline.csv", "device,HBMBw,L2Bw\n0," + gbps + ",25000\n"},
                                       {"w/sysinfo.csv", kSysinfo}}));
  };
  CHECK(with_ceiling("4240").kernels.at(0).calls == 1);
  CHECK_THAT(metric_of(with_ceiling("4240").kernels.at(0), Metric::dram), about(0.5));
  CHECK_THAT(metric_of(with_ceiling("9000").kernels.at(0), Metric::dram), about(0.4));
  CHECK(warns(with_ceiling("9000"), "over the peak"));
  CHECK_THAT(metric_of(with_ceiling("1e305").kernels.at(0), Metric::dram), about(0.4));
  CHECK_FALSE(warns(with_ceiling("1e305"), "inf GB/s"));
}

TEST_CASE("the warning about XCDs gives only figures that are known") {
  const auto described = [](const std::string& sysinfo, const Profile* device = nullptr) {
    return only_capture(import_folder({{"w/pmc_perf.csv", kPmc}, {"w/sysinfo.csv", sysinfo}}, device));
  };
  CHECK(warns(described(kSysinfo), "worked out again, with HBM at 5300 GB/s."));
  CHECK_FALSE(warns(described(replaced(kSysinfo, "665.6,1", "665.6,0.5")), "XCD"));

  Profile without_peak = find_profile(builtin_catalogue(), "mi300x").value();
  without_peak.device.figures[FigureId::dram_bytes_per_s] = {};
  CHECK(warns(described(replaced(kSysinfo, "665.6", "0"), &without_peak), "worked out again."));
}

TEST_CASE("counters of an unnamed GPU wait for a device, and a pass without cycles is a failure") {
  const Capture unnamed = capture_of(kPmc);
  CHECK(metric_of(unnamed.kernels.at(0), Metric::dram) == -1);
  CHECK(warns(unnamed, "--device"));
  const auto device = find_profile(builtin_catalogue(), "mi325x");
  REQUIRE(device.has_value());
  CHECK_THAT(metric_of(only_capture(import_folder({{"p", kPmc}}, &*device)).kernels.at(0), Metric::dram),
             about(2120.0 / 6000));
  CHECK(capture_of(counter_rows("GRBM_GUI_ACTIVE", "0")).kernels.at(0).counters.failed);
}

TEST_CASE("rocprofv3's passes are joined, on the GPU that agent_info.csv describes") {
  const Capture capture = only_capture(import_folder({
      {"out/agent_info.csv",
       "Logical_Node_Id,Agent_Type,Cu_Count,Name,Product_Name\n0,CPU,64,EPYC,EPYC\n2,GPU,104,gfx90a,AMD "
       "Instinct MI210\n"},
      {"out/pmc_1/counters.csv", counter_rows("FETCH_SIZE", "80000")},
      {"out/pmc_2/counters.csv", counter_rows("WRITE_SIZE", "40000")},
      {"out/pmc_3/counters.csv", counter_rows("SQ_INSTS_BRANCH", "7")},
  }));
  CHECK(capture.kernels.at(0).calls == 1);
  CHECK_THAT(metric_of(capture.kernels.at(0), Metric::dram), about(1228.8 / 1638));
}

TEST_CASE("a trace keeps GPUs apart and its nanoseconds, and says which rows it leaves out") {
  const Capture capture = capture_of(
      "Index,KernelName,gpu-id,grd,wgr,BeginNs,EndNs\n"
      "0,k(int, int),1,512,256,1700000000000000001,1700000000000000101\n"
      "1,\"k(int, int)\",2,512,256,10,30\n2,\"k(int, int)\",2,512,256,90,oops\n3,\"k(int, int)\",2,5");
  REQUIRE(capture.kernels.size() == 2);
  CHECK(capture.kernels[0].name == capture.kernels[1].name);
  CHECK_THAT(capture.kernels[0].total_s.value_or(0), about(100e-9));
  CHECK(warns(capture, "(line 4). The end is \"oops\""));
  CHECK(warns(capture, "cut off at line 5"));
}

TEST_CASE("statistics of kernels are read, and those of API calls are refused or passed over") {
  const std::string kernels = kStatistics + "\"hipblas_like(int)\",4,8000,2000,25.0\n";
  const std::string calls = kStatistics + "\"hipMemcpy\",2,900,450,100.0\n";
  CHECK(capture_of(kernels).kernels.at(0).printed_share == 0.25);
  CHECK(capture_of(kernels + "Total,4,8000,2000,25.0\n") == capture_of(kernels));
  CHECK(fails_with(import_text(calls), "HIP API calls"));
  CHECK(only_capture(import_folder({{"a", calls}, {"b", kernels}})).source == "b");
  CHECK(fails_with(import_text(kSysinfo), "pmc_perf.csv"));
}

TEST_CASE("a damaged file of a folder is named, and a stranger is passed over") {
  const auto folder = [](const std::string& pmc, const std::string& sysinfo) {
    return import_folder({{"w/log.txt", "done\n"}, {"w/pmc_perf.csv", pmc}, {"w/sysinfo.csv", sysinfo}});
  };
  const std::string binary = kPmc + '\0';
  CHECK(fails_with(folder("", kSysinfo), "w/pmc_perf.csv: The file is empty"));
  CHECK(fails_with(folder(binary, kSysinfo), "w/pmc_perf.csv: This is a binary file"));
  CHECK(fails_with(folder(replaced(kPmc, "Kernel_Name", "x"), kSysinfo), "w/pmc_perf.csv: No profiler's"));

  for (const std::string& sysinfo : {std::string(), binary, kSysinfo.substr(0, kSysinfo.find('\n'))})
    CHECK(warns(only_capture(folder(kPmc, sysinfo)), "Left out w/sysinfo.csv: "));
  CHECK(only_capture(folder(kPmc, kSysinfo)).warnings ==
        only_capture(import_folder({{"w/pmc_perf.csv", kPmc}, {"w/sysinfo.csv", kSysinfo}})).warnings);
}

TEST_CASE("a printed report's impossible peaks are replaced, with the reason") {
  const std::string report = R"(0.1 Top Kernels
|    | Kernel_Name     | Count | Sum(us) | Pct    |
|  0 | gemm(float cons |  2.00 |  400.00 | 100.00 |
|    | t*)             |       |         |        |
1. System Info
|            | Info   |
| gpu_model  | MI300X |
| gpu_arch   | gfx942 |
| cu_per_gpu | 304    |
| num_xcd    | 1      |
| Metric_ID | Metric             | Avg    | Unit | Peak  | Pct of Peak |
| 2.1.10    | MFMA Utilization   | 10.00  | Pct  | 100.0 | 10.0        |
| 2.1.22    | L2-Fabric Read BW  | 500.00 | Gb/s | 665.6 | 75.12       |
| 2.1.23    | L2-Fabric Write BW | 30.00  | Gb/s | 665.6 | 4.51        |
)";
  const Capture capture = capture_of(replaced(report, "|", "│") + "╘\n");
  CHECK(capture == capture_of(report));
  CHECK(warns(capture_of(replaced(report, "|", "│") + "├─\xE2\x94"), "cut off"));
  CHECK(!warns(capture_of(replaced(report, "|", "│") + "╘═╛"), "cut off"));
  const KernelRecord& kernel = capture.kernels.at(0);
  CHECK(kernel.name == "gemm(float const*)");
  CHECK_THAT(kernel.total_s.value_or(0), about(400e-6));
  CHECK_THAT(metric_of(kernel, Metric::dram), about(0.1));
  CHECK_THAT(metric_of(kernel, Metric::matrix), about(0.8));
  CHECK(warns(capture, "665.6 for HBM where the GPU has 5300"));
}

TEST_CASE("a report's rates are read in their units, and LDS is busy during its conflicts") {
  const KernelRecord kernel = capture_of(R"(| Metric_ID | Metric | Avg | Unit | Peak |
| 2.1.7  | Active CUs                | 304     | CUs              | 304     |
| 2.1.16 | Theoretical LDS Bandwidth | 8171.52 | Gb/s             | 81715.2 |
| 2.1.17 | LDS Bank Conflicts/Access | 7       | Conflicts/access | 32      |
| 2.1.22 | L2-Fabric Read BW         | 2.5     | TB/s             | 5.3     |
)")
                                  .kernels.at(0);
  CHECK_THAT(metric_of(kernel, Metric::dram_bytes_per_s), about(2.5e12));
  CHECK_THAT(metric_of(kernel, Metric::shared), about(0.8));
}

TEST_CASE("statistics that are cut inside a share lose that row, and rocminfo's output may come along") {
  const std::string whole = "Name,Calls,TotalDurationNs,AverageNs,Percentage,MinNs\na,1,600,600,60.0,600\n";
  const Capture cut = capture_of(whole + "b,1,400,400,4");
  CHECK(cut.kernels.size() == 1);
  CHECK(warns(cut, "cut off"));
  const std::vector files{memory_file("results.stats.csv", whole),
                          memory_file("results.sysinfo.txt", "HSA System Attributes\nHSA Agents\n")};
  CHECK(only_capture(import_captures(files, nullptr)).kernels.size() == 1);
}

TEST_CASE("a real workload's counters agree with the GEMM that it ran") {
  const auto folder = shared_path("samples/rocprof_compute_workload/mi325x_bf16_gemm");
  const Capture capture = only_capture(
      import_folder({{"a", read_file(folder / "pmc_perf.csv")}, {"b", read_file(folder / "sysinfo.csv")}}));
  const KernelRecord& gemm = capture.kernels.back();
  CHECK(capture.gpus[0].name == "MI325X");
  CHECK_THAT(metric_of(gemm, Metric::ops_per_s) * gemm.total_s.value_or(0), about(2.0 * 4096 * 4096 * 4096));
}

}  // namespace
}  // namespace rooftile::test
