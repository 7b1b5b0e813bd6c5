// The invented machine behind the stand-in CUDA and HIP libraries. It holds its caller to the vendors'
// documented rules, runs the kernels' own code on the host, and injects faults. The environment sets it up at
// each `init`:
//
// - STAND_IN_GPUS: "t4,h100", names from gpus.cpp; or an architecture, for a tiny GPU that no catalogue has.
// - STAND_IN_VERSION: the library's version number.
// - STAND_IN_FAULT: a fault, and after a colon part of the name of the kernels that it strikes.
// - STAND_IN_LOG: a file that gains a line for each start, allocation, first launch and broken rule.
//
// The faults are no_device, stub, no_binary, out_of_memory and tight_memory, and for kernels sticky, abort,
// hang, zero_timer, fast_timer and wrong_result. `trace` only logs where each launch starts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace rooftile::stand_in {

// The vendors agree on these.
enum Status : int {  // NOLINT(performance-enum-size): the libraries return an int.
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  not_initialized = 3,
  stub_library = 34,
  no_device = 100,
  invalid_device = 101,
  invalid_image = 200,
  invalid_context = 201,
  no_binary = 209,
  unsupported_ptx = 222,
  invalid_handle = 400,
  not_found = 500,
  not_ready = 600,
  illegal_address = 700,
};

struct Gpu {
  std::string key;
  std::string name;
  std::string arch;
  int sms = 2;
  int clock_khz = 1'500'000;
  int memory_clock_khz = 5'000'000;
  int bus_bits = 256;
  int l2_bytes = 65536;
  int threads_per_sm = 2048;
  int shared_bytes = 232448;  // The most for a block.
  std::size_t free_bytes = std::size_t{2} << 20U;
  std::size_t total_gib = 16;
};
Gpu gpu_named(const std::string& key);

struct LaunchCall {
  void* function;
  std::uint64_t blocks;
  std::uint64_t block_threads;
  unsigned shared_bytes;
  void* stream;
  void** parameters;
  void** extra;
};

// Logs a broken rule, and gives the status back.
int refuse(int status, const std::string& rule);

int init(unsigned flags, const char* default_gpu);
int version(int usual);
int count_devices(int* count);
// Null, and logged, unless it exists.
const Gpu* gpu_at(int device);
int copy_text(char* to, int room, const std::string& text);
int name_of(char* to, int room, int device);
int bus_id(char* to, int room, int device);
int uuid(unsigned char* to, int device);
int total_memory(std::size_t* bytes, int device);
int ordinal(int* device, int number);

// The calling thread's device, or -1 for none. The calls below need one.
void make_current(int device);

int memory_info(std::size_t* free, std::size_t* total);
int allocate(std::uint64_t* address, std::size_t bytes);
int release(std::uint64_t address);
int upload(std::uint64_t to, const void* from, std::size_t bytes);
int download(void* to, std::uint64_t from, std::size_t bytes);

int load_module(void** module, const void* image);
int find_kernel(void** function, void* module, const char* name);
int allow_shared(void* function, int bytes);
int occupancy(int* blocks, void* function, int block_threads, std::size_t shared_bytes);
int launch(const LaunchCall& call);
int synchronize();

int create_event(void** event, unsigned flags);
int record_event(void* event, void* stream);
int await_event(void* event);
int elapsed_ms(float* milliseconds, void* from, void* to);
// A module or an event.
int destroy(void* handle);

}  // namespace rooftile::stand_in
