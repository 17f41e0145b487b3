use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "implausible-property",
        summary: "A reported value cannot be right.",
        details: "Examples are a pattern of uninitialised memory such as 0xCCCCCCCC, address bits other than 32 or 64, \
            an allocation limit above the memory size, a GPU at 0 MHz beside its twin, an answer of the wrong \
            size, and a value below the specification's minimum. Sometimes the reporting tool is at fault and \
            not the driver.",
    },
    explains: &[],
    check: Check::Each(check),
};

/// What debug heaps and stacks are filled with.
const FILLERS: [u64; 6] = [
    0xCCCC_CCCC,
    0xCDCD_CDCD,
    0xBAAD_F00D,
    0xDEAD_BEEF,
    0xFEEE_FEEE,
    0xDDDD_DDDD,
];
/// Slips of size that lose nothing: PoCL's, and that of OpenCLOn12.
const HARMLESS_SIZES: [(&str, u64); 2] = [
    ("CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES", 4),
    ("CL_DEVICE_PARTITION_PROPERTIES", 4),
];

fn check(case: &Case) -> Vec<Finding> {
    let each = |judge: fn(&NumberedDevice) -> Vec<(Severity, String)>| {
        case.report
            .devices()
            .flat_map(|placed| {
                judge(&placed)
                    .into_iter()
                    .map(move |(severity, what)| (severity, format!("{}: {what}", placed.label())))
            })
            .collect::<Vec<_>>()
    };
    let summarise = |seen: Vec<(Severity, String)>, message: &str, meaning: &str, fix: &str| {
        let finding = Finding::new(seen.iter().map(|(severity, _)| *severity).max()?, message);
        Some(
            finding
                .saw_all(at_most(seen.into_iter().map(|(_, what)| what)))
                .means(meaning)
                .advise(fix),
        )
    };
    let counts = case
        .report
        .platforms
        .iter()
        .filter(|_| crate::read::knowledge(case.report).is_first_hand);
    let counts = counts.filter_map(|platform| {
        Some((
            Warning,
            format!(
                "{} claims {} devices",
                platform.title(),
                platform.device_count?
            ),
        ))
    });
    let distrust = "Update the driver, and do not rely on the value.";
    [
        summarise(
            each(read_too_wide),
            "the reporting tool printed uninitialised memory",
            "The tool read a 4-byte cl_uint into 8 bytes. The low half is the real value, and the device is fine.",
            "Use a current tool. clscope reads every query in its declared type.",
        ),
        summarise(
            each(stopped_clock),
            "a GPU reports 0 MHz",
            "No GPU runs at 0 MHz. The clock is informational, so the device may work all the same.",
            distrust,
        ),
        summarise(
            each(impossible).into_iter().chain(counts).collect(),
            "a reported value cannot be right",
            "The driver's answer is wrong, which can mislead programs that size their work by it.",
            distrust,
        ),
        summarise(
            each(below_minimum),
            "a value is below the specification's minimum",
            "A program that relies on the minimum can fail on this device.",
            distrust,
        ),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn is_too_wide(placed: &NumberedDevice, name: &str, value: u64) -> bool {
    value > u64::from(u32::MAX)
        && !placed.answers.wrong_sizes.contains_key(name)
        && query(name).is_some_and(|query| query.kind.width() == 4)
}

fn numbers<'a>(placed: &NumberedDevice<'a>) -> impl Iterator<Item = (&'a str, u64)> {
    placed
        .device
        .answers
        .properties
        .iter()
        .filter_map(|(name, value)| Some((name.as_str(), value.number()?)))
}

fn read_too_wide(placed: &NumberedDevice) -> Vec<(Severity, String)> {
    let describe = |(name, value): (&str, u64)| {
        (
            if FILLERS.contains(&(value >> 32)) {
                Warning
            } else {
                Note
            },
            format!(
                "{name} is {value}, which is 0x{value:016X}; the real value is {}",
                value as u32
            ),
        )
    };
    numbers(placed)
        .filter(|(name, value)| is_too_wide(placed, name, *value))
        .map(describe)
        .collect()
}

fn stopped_clock(placed: &NumberedDevice) -> Vec<(Severity, String)> {
    const CLOCK: &str = "CL_DEVICE_MAX_CLOCK_FREQUENCY";
    if placed.answers.number(CLOCK) != Some(0) || !placed.answers.is_gpu() {
        return Vec::new();
    }
    let twins = placed
        .platform
        .devices()
        .iter()
        .take(64)
        .filter(|twin| twin.name() == placed.name());
    vec![match twins
        .filter_map(|twin| twin.answers.number(CLOCK))
        .find(|clock| *clock > 0)
    {
        Some(clock) => (
            Warning,
            format!("0 MHz, beside an identical device at {clock} MHz"),
        ),
        None => (Note, "0 MHz".into()),
    }]
}

fn impossible(placed: &NumberedDevice) -> Vec<(Severity, String)> {
    let memory = placed.answers.number("CL_DEVICE_GLOBAL_MEM_SIZE");
    let slack = placed
        .answers
        .rounded
        .get("CL_DEVICE_GLOBAL_MEM_SIZE")
        .copied()
        .unwrap_or(0);
    let exceeds_memory = |bytes: u64| {
        memory.is_some_and(|memory| memory > 0 && bytes > memory.saturating_add(slack))
    };
    let judge = |(name, value): (&str, u64)| {
        let fault = match name {
            _ if FILLERS.contains(&value) || FILLERS.contains(&(value >> 32)) => {
                format!("{value:#X}, a pattern of uninitialised memory")
            }
            "CL_DEVICE_ADDRESS_BITS" if value != 32 && value != 64 => {
                format!("{value}, and can only be 32 or 64")
            }
            "CL_DEVICE_MAX_COMPUTE_UNITS" | "CL_DEVICE_GLOBAL_MEM_SIZE" if value == 0 => "0".into(),
            "CL_DEVICE_GLOBAL_MEM_SIZE" if value == 1 << 40 && placed.answers.is_gpu() => {
                "exactly 1 TiB, the size of an address space".into()
            }
            "CL_DEVICE_MAX_MEM_ALLOC_SIZE" if exceeds_memory(value) => {
                format!("{value}, above the memory size of {}", memory?)
            }
            _ => return None,
        };
        Some((Warning, format!("{name} is {fault}")))
    };
    let free = placed
        .answers
        .numbers("CL_DEVICE_GLOBAL_FREE_MEMORY_AMD")
        .and_then(<[u64]>::first)
        .filter(|free| exceeds_memory(free.saturating_mul(1024)));
    let sizes = placed
        .answers
        .wrong_sizes
        .iter()
        .filter(|(name, size)| !HARMLESS_SIZES.contains(&(name, **size)));
    let sizes = sizes.filter_map(|(name, size)| {
        Some((
            Warning,
            format!(
                "{name} came as {size} bytes, and is a {}",
                query(name)?.kind.c_type()
            ),
        ))
    });
    let texts = placed
        .answers
        .malformed
        .iter()
        .map(|(name, fault)| (Note, format!("{name} is {fault}")));
    let refused = placed
        .answers
        .unanswered
        .iter()
        .filter(|(_, reason)| reason.contains(" bytes"))
        .map(|(name, reason)| (Warning, format!("{name}: {reason}")));
    let values = numbers(placed)
        .filter(|(name, value)| !is_too_wide(placed, name, *value))
        .filter_map(judge);
    // Windows lets a GPU borrow host memory, which AMD's driver counts as free.
    values
        .chain(free.map(|free| {
            (
                Note,
                format!("free memory is {free} KiB, above the memory size"),
            )
        }))
        .chain(sizes)
        .chain(texts)
        .chain(refused)
        .collect()
}

/// Sound drivers fall a little short, mostly of the image limits, so only a gross shortfall on a CPU or GPU is a warning.
fn below_minimum(placed: &NumberedDevice) -> Vec<(Severity, String)> {
    let kind = placed.answers.number("CL_DEVICE_TYPE").unwrap_or(0);
    let judge = |(name, value): (&str, u64)| {
        let version = placed
            .answers
            .version()
            .filter(|_| kind & names::CUSTOM == 0 && name != "CL_DEVICE_MAX_COMPUTE_UNITS")?;
        let is_about_images = query(name)?.gate.to_string().contains("images");
        let least = minimum(name, version, placed.answers.is_embedded()).filter(|_| {
            !is_about_images || placed.answers.flag("CL_DEVICE_IMAGE_SUPPORT") == Some(true)
        })?;
        let is_vital = [
            "_MEM_SIZE",
            "_ALLOC_SIZE",
            "_GROUP_SIZE",
            "_DIMENSIONS",
            "CONSTANT_BUFFER",
        ]
        .iter()
        .any(|part| name.contains(part));
        let is_gross = is_vital
            && value.saturating_mul(2) <= least
            && kind & names::ACCELERATOR == 0
            && placed.answers.mentions("CL_DEVICE_PROFILE");
        (value.saturating_add(placed.answers.rounded.get(name).copied().unwrap_or(0)) < least).then(
            || {
                (
                    if is_gross { Warning } else { Note },
                    format!("{name} is {value}, and OpenCL {version} requires {least}"),
                )
            },
        )
    };
    numbers(placed).filter_map(judge).collect()
}
