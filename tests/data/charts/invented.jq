# Records from a model of a machine, for testing charts. Nothing here was measured.

def run_file($gpu): {
  format: 1,
  hosts: [{
    perflab: "0.1.0", started: "2000-01-01T00:00:00Z", hostname: "model", system: "Linux",
    cpu: {name: "Model CPU", cores: 16, simd: "avx512", memory_bytes: 128e9},
    gpu: {name: $gpu, capability: 90, multiprocessors: 132, memory_bytes: 80e9},
    libraries: {OpenBLAS: "0.3"},
    ceilings: [
      {device: "gpu", threads: 0, bytes_per_s: 3e12,
       ops_per_s: {f32: 64e12, f64: 32e12, tf32: 400e12, bf16: 800e12},
       caches: [{level: "L2", bytes: 50e6, bytes_per_s: 6e12}]},
      {device: "cpu", threads: 16, bytes_per_s: 1e11, ops_per_s: {f32: 2e12, f64: 1e12},
       caches: [{level: "L1", bytes: 1e6, bytes_per_s: 4e12},
                {level: "L2", bytes: 32e6, bytes_per_s: 1e12}]}]}]};

def interval: {median: ., min: (. * 0.97), ci_low: (. * 0.98), ci_high: (. * 1.02)};

# A case that runs at $share of its roof, after a fixed cost for each call.
def ok($experiment; $variant; $params; $flops; $bytes; $share):
  ($variant | startswith("gpu/")) as $gpu
  | ($params.precision // "f32") as $unit
  | run_file("").hosts[0].ceilings[if $gpu then 0 else 1 end] as $roof
  | (([$flops / $roof.ops_per_s[$unit], $bytes / $roof.bytes_per_s] | max) / $share + 3e-6) as $time
  | {experiment: $experiment, plugin: "model", variant: $variant, params: $params, tuning: {},
     set: ($params | keys_unsorted), threads: (if $gpu then 0 else 16 end), threads_setting: "all",
     cache: "cold", seed: 1, round: 0, host: 0, status: "ok", message: "", warnings: [],
     error: 1e-6, tolerance: 1e-5, coverage: "full", seconds: ($time | interval), samples: 20,
     flops: $flops, bytes: $bytes, items: 1, item_name: "products", unit: $unit,
     executed_ops: $flops, first_call_seconds: ($time + 0.01), warm_start: false}
  | if $gpu then .with_transfers_seconds = ($time + $bytes / 5e10 + 2e-5 | interval) else . end;

def product($experiment; $variant; $params; $share):
  $params.n as $n | ($params.m // $n) as $m | ($params.k // $n) as $k
  | ok($experiment; $variant; $params; 2 * $m * $n * $k; 4 * ($m * $k + $k * $n + $m * $n); $share);

def failed($status; $message): .status = $status | .message = $message;

# The records of a search over [{tuning, share}], whose last is the winner's.
def search($experiment; $variant; $params; $trials):
  def trial: . as $trial | product($experiment; $variant; $params; .share) | .tuning = $trial.tuning;
  ($trials[] | .share as $share | .share |= ([., 0.01] | max) | trial | .phase = "search"
    | if $share > 0 then . else failed("error"; "too large") end),
  ($trials | max_by(.share) | trial | .phase = "final"
    | .search = {strategy: "exhaustive", objective: "time", tried: ($trials | length), ties: []});
