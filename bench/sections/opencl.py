"""One NVIDIA card through both back ends: OpenCL's ceilings against CUDA's, and its intensity."""

from lab import Json, Lab, Section, UnavailableError
from rows import WITHIN_5_PERCENT, Row, Target
from sections.intensity import ELEMENT_BYTES

AWAY, AT_RIDGE = Target(low=0.95), Target(low=0.8)


def same_card(lab: Lab) -> str:
    """As --device names it."""
    card = lab.host["gpu"]
    names = [device["name"] for device in lab.host["opencl_devices"]]
    if card.get("backend") == "OpenCL" or card["name"] not in names:
        raise UnavailableError("no card is listed by both CUDA and OpenCL")
    return f"opencl:{names.index(card['name'])}"


def measure_intensity(lab: Lab, device: str, ceiling: Json) -> None:
    for precision, size in ELEMENT_BYTES.items():
        peak, bandwidth = ceiling["ops_per_s"][precision], ceiling["bytes_per_s"]
        ridge = max(1, round(peak / bandwidth * size))
        targets = {1: AWAY, 4: AWAY, 16: AWAY, 8 * ridge: AWAY, 1024: AWAY, ridge: AT_RIDGE}
        path = lab.write(f"""
            [experiment intensity]
            plugin = intensity-roofline
            variants = gpu/opencl
            precision = {precision}
            ops = {", ".join(map(str, sorted(targets)))}
            n = 2e8
            max-time = 100ms
            transfer-memory = pageable ; pinning would take most of the time
            """)
        results = lab.run_file(path, "--device", device, "--no-ceilings", "--no-charts")
        for ops, target in sorted(targets.items()):
            with lab.attempt(what := f"gpu/opencl {precision} ops={ops}"):
                rate = results.case("gpu/opencl", ops=ops).rate("flops")
                roof = min(peak, bandwidth * ops / size)
                lab.report(Row(what, rate, "FLOP/s", "the roof", roof, target))


def measure(lab: Lab) -> None:
    device = same_card(lab)
    ours, cuda = lab.measure_ceiling("gpu", device), lab.ceiling("gpu")
    for what, key, unit, target in (
        ("copy bandwidth", "bytes_per_s", "B/s", WITHIN_5_PERCENT),
        ("upload", "upload_bytes_per_s", "B/s", None),
        ("download", "download_bytes_per_s", "B/s", None),
        ("an empty kernel", "launch_seconds", "s", Target(high=1.25)),
    ):
        with lab.attempt(what):
            lab.report(Row(what, ours[key], unit, "CUDA", cuda[key], target))
    for unit, target in (("f32", WITHIN_5_PERCENT), ("f64", None)):
        rates = ours["ops_per_s"][unit], cuda["ops_per_s"][unit]
        lab.report(Row(f"{unit} peak", rates[0], "FLOP/s", "CUDA", rates[1], target))
    measure_intensity(lab, device, ours)


SECTIONS = [Section("gpu-opencl", "gpu", "OpenCL against CUDA, on one card", measure)]
